#pragma once

#include <normprod/model/grid_mrf.h>

/// Like stereo: slanted patches under noisy, capped costs, and weaker edges between the patches.
/// With `windows`, each pixel's labels lie around its true one.
normprod::GridMrf patchwork_model(int width, int height, int labels,
                                  normprod::Smoothness smoothness, bool windows = false);

/// Like restoration: 256 grey levels, squared distances from a noisy picture with a hole in it.
normprod::GridMrf restoration_model(int side, normprod::Smoothness smoothness);
