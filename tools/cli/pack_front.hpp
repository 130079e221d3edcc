#pragma once

#include "kiln/tools/cli/front.hpp"

namespace kiln {

Front pack_front();

}  // namespace kiln
