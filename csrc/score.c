// Holds a light's shadows against exact ones. Each pixel notes the biases at which it changes, so all cost one pass.
#include <string.h>

#include "kernels.h"
#include "light.h"

static const int32_t *rank_table(job *work, const int32_t *biases, int bias_count) {
    int32_t *ranks = job_allocate(work, &work->memory, (PS_ONE + 2) * sizeof *ranks);
    for (int rank = 0, value = 0; ranks && rank <= bias_count; rank++)
        for (int last = rank < bias_count ? biases[rank] : PS_ONE + 1; value <= last; value++)
            ranks[value] = rank;
    return ranks;
}

static tally *blank_tallies(job *work, size_t entries) {
    tally *tallies = job_allocate(work, &work->memory, work->run.threads * sizeof *tallies);
    size_t size = entries * (sizeof(change) + sizeof(uint64_t) + sizeof(uint32_t));
    for (int thread = 0; tallies && thread < work->run.threads; thread++) {
        change *changes = job_allocate(work, &work->memory, size);
        if (!changes)
            return NULL;
        memset(changes, 0, size);
        uint64_t *touched = (uint64_t *)(changes + entries);
        tallies[thread] = (tally){.changes = changes, .touched = touched, .freed = (uint32_t *)(touched + entries)};
    }
    return tallies;
}

static void add_tally(const tally *part, int count, int64_t *facing, ps_score *scores) {
    ps_score running = {part->reached, part->truly_lit * PS_ONE, 0};
    *facing += part->facing;
    for (int index = 0; index < count; index++) {
        scores[index].shadow_pixels += running.shadow_pixels -= part->changes[index].cleared;
        scores[index].false_shadow += running.false_shadow -= part->changes[index].light_gained[TRULY_LIT];
        scores[index].missed_shadow += running.missed_shadow += part->changes[index].light_gained[TRULY_DARK];
    }
}

ps_status ps_score_lamp(const ps_run *run, ps_view *view, const ps_lamp *lamp, const int32_t *biases, int bias_count,
                        int64_t *facing, ps_score *scores) {
    if (!lamp_is_valid(lamp) || bias_count < 0 || (bias_count && lamp->settings.technique != PS_MAP))
        return PS_INVALID;
    for (int index = 0; index < bias_count; index++)
        if (!within(biases[index], index ? biases[index - 1] + 1 : 0, PS_ONE))
            return PS_INVALID;
    static const vec3 centre = {0, 0, 0};
    ps_lamp exact = {lamp->source, {.technique = PS_TRACED, .points = &centre, .point_count = 1}}, scored = *lamp;
    if (bias_count)
        scored.settings.bias = bias_count == 1 ? biases[0] : 0;
    int count = greatest_int(bias_count, 1);

    job work;
    job_start(&work, run);
    scoring state = {view, bias_count > 1 ? rank_table(&work, biases, bias_count) : NULL,
                     blank_tallies(&work, count + 1)};
    if (state.tallies && prepare_light(&work, view, &exact, true, &view->truth) &&
        prepare_light(&work, view, &scored, true, &view->lights[0]) &&
        job_run(&work, view->tile_count, work.kernels->score_tile, &state,
                work.kernels->surface_scratch(view->scene))) {
        *facing = 0;
        memset(scores, 0, count * sizeof *scores);
        for (int thread = 0; thread < work.run.threads; thread++)
            add_tally(&state.tallies[thread], count, facing, scores);
    }
    return job_finish(&work);
}
