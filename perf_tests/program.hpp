// nonzero-bench from its command line to its exit status.
#pragma once

namespace bench {

int run_program(int argc, char** argv);

}  // namespace bench
