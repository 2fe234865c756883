// The kernels, in the order in which they build on each other, as the table KERNELS.
// clang-format off
#include "simd.h"
#include "tile.h"
#include "sample.h"
#include "triangles.h"
#include "canvas.h"
#include "edges.h"
#include "fill.h"
#include "cells.h"
#include "raster.h"
#include "passes.h"
#include "records.h"
#include "surface.h"
#include "incidence.h"
#include "taps.h"
#include "layers.h"
#include "lookup.h"
#include "visits.h"
#include "shadows.h"
#include "survey.h"
#include "outputs.h"
#include "shade.h"
#include "tally.h"
#include "receivers.h"
#include "occluders.h"
#include "trace.h"
// clang-format on

const kernels KERNELS = {
    .draw_camera_tile = draw_camera_tile,
    .draw_depth_tiles = draw_depth_tiles,
    .survey_tile = survey_tile,
    .trace_tile = trace_tile,
    .count_volume_tile = count_volume_tile,
    .project_tile = project_tile,
    .shade_tile = shade_tile,
    .score_tile = score_tile,
    .trace_scratch = sizeof(tracer),
    .surface_scratch = surface_scratch,
    .measure_packet = measure_packet,
    .shadow_test = shadow_test,
};
