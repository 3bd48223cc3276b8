// A released path to Op.
#pragma once

#include <nonzero/core/op.hpp>
