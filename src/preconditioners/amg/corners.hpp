// Finding the linear elements inside quadratic ones, from the pattern.
//
// A node *covers* another if it has all of that one's neighbours, and so lies in all of its elements. The two corners
// of an edge cover the node in its middle. At the boundary other nodes may do so too, and then the values decide.
#pragma once

#include <optional>

#include "preconditioners/amg/interpolation.hpp"

namespace nonzero::detail {

/// From the corners to all nodes of a symmetric level whose free rows are known. There is none unless the elements are
/// quadratic, and the smoother can damp what the linear ones miss. With `checks_modes`, a node stays on the next level
/// if its corners do not give its modes, as on a curved edge.
template <class Wide, class Exec>
std::optional<Interpolation<Wide, Exec>> interpolation_from_corners(Context<Exec>& context,
                                                                    const LevelValues<Wide, Exec>& level,
                                                                    bool checks_modes);

}  // namespace nonzero::detail
