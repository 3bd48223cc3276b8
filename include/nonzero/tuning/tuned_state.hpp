// A released path to TuneOptions.
#pragma once

#include <nonzero/tuning/options.hpp>
