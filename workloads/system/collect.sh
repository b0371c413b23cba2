# Run by init after the program, in its folder. The output is an archive of the files that it wrote
# there. Those that came from the host are no newer than this script.
kill -KILL -1 2>/dev/null || true
find . ! -type d ! -newer /.mtesim/collect -exec rm -f {} +
[ -z "$(find . -type f | head -n 1)" ] || tar -c .
