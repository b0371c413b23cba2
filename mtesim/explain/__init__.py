"""Why a program is slower with MTE, and where."""
