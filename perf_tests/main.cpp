// nonzero-bench: checks and times Nonzero beside other libraries.
#include "program.hpp"

int main(int argc, char** argv) { return bench::run_program(argc, argv); }
