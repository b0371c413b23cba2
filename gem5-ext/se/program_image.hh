#pragma once

namespace gem5::mte
{

class Kernel;

/**
 * Take over the program that gem5 has loaded: give its segments and its stack
 * their permissions, and announce MTE in its auxiliary vector.
 */
void adoptProgram(Kernel &kernel);

} // namespace gem5::mte
