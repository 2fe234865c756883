#include "texture.h"

#include <string.h>

#include "algebra.h"
#include "job.h"

typedef struct {
    const uint32_t *larger;
    uint32_t *smaller;
    int width, height; // of the larger
} halving;

// Colour is weighted by alpha, so that what lies in the holes does not tint their rims.
static uint32_t mean_texel(const uint32_t four[4]) {
    uint32_t sums[3] = {0}, total = 0;
    for (int index = 0; index < 4; index++) {
        uint32_t weight = (four[index] >> 24) + 1;
        total += weight;
        for (int channel = 0; channel < 3; channel++)
            sums[channel] += (four[index] >> 8 * channel & 255) * weight;
    }
    uint32_t mean = (total - 2) / 4 << 24;
    for (int channel = 0; channel < 3; channel++)
        mean |= (sums[channel] + total / 2) / total << 8 * channel;
    return mean;
}

static void halve_row(void *context, int row, worker *self) {
    (void)self;
    const halving *level = context;
    const uint32_t *top = level->larger + (size_t)level->width * 2 * row;
    const uint32_t *bottom = 2 * row + 1 < level->height ? top + level->width : top;
    uint32_t *out = level->smaller + (size_t)divide_up(level->width, 2) * row;
    for (int left = 0; left < level->width; left += 2) {
        int right = least_int(left + 1, level->width - 1);
        *out++ = mean_texel((uint32_t[]){top[left], top[right], bottom[left], bottom[right]});
    }
}

ps_status ps_texture_create(const ps_run *run, const uint8_t *rgba, int width, int height, int wrap,
                            ps_texture **created) {
    *created = NULL;
    if (!within(width, 1, PS_MAX_SIZE) || !within(height, 1, PS_MAX_SIZE) || !within(wrap, PS_REPEAT, PS_MIRROR))
        return PS_INVALID;
    ps_texture header = {width, height, wrap, 0, {0}};
    int total = 0;
    for (int area = 0; area != 1; header.level_count++) {
        area = divide_up(width, 1 << header.level_count) * divide_up(height, 1 << header.level_count);
        header.starts[header.level_count] = total;
        total += area;
    }
    ps_texture *texture = ps_allocate(sizeof header + total * sizeof(uint32_t));
    if (!texture)
        return PS_NO_MEMORY;
    *texture = header;
    memcpy(texture->texels, rgba, sizeof(uint32_t) * width * height);

    job work;
    job_start(&work, run);
    for (int level = 1; level < header.level_count; level++) {
        halving step = {texture->texels + header.starts[level - 1], texture->texels + header.starts[level],
                        divide_up(width, 1 << (level - 1)), divide_up(height, 1 << (level - 1))};
        job_run(&work, divide_up(step.height, 2), halve_row, &step, 0);
    }
    ps_status status = job_finish(&work);
    if (status == PS_OK)
        *created = texture;
    else
        ps_texture_destroy(texture);
    return status;
}

void ps_texture_destroy(ps_texture *texture) { ps_release(texture); }
