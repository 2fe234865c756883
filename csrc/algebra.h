// Vectors and affine maps in double. The order of operations is part of the result.
#ifndef ALGEBRA_H
#define ALGEBRA_H

#include <math.h>

#include "pyshadow.h"

typedef ps_vec3 vec3;

// An affine function of a point: x, y and z are its gradient.
typedef struct {
    double x, y, z, w;
} form;

typedef struct {
    form x, y, z;
} affine;

// A form narrowed for use on pixels.
typedef struct {
    float x, y, z, w;
} formf;

// As on x86, a NaN in `a` gives `b`.
static inline double least(double a, double b) { return a < b ? a : b; }
static inline double greatest(double a, double b) { return a > b ? a : b; }
static inline double clamp(double a, double low, double high) { return least(greatest(a, low), high); }
static inline int least_int(int a, int b) { return a < b ? a : b; }
static inline int greatest_int(int a, int b) { return a > b ? a : b; }
static inline int divide_up(int a, int b) { return (a + b - 1) / b; }
static inline bool within(int64_t a, int64_t low, int64_t high) { return low <= a && a <= high; }

static inline vec3 add(vec3 a, vec3 b) { return (vec3){a.x + b.x, a.y + b.y, a.z + b.z}; }
static inline vec3 subtract(vec3 a, vec3 b) { return (vec3){a.x - b.x, a.y - b.y, a.z - b.z}; }
static inline vec3 scaled(vec3 a, double factor) { return (vec3){a.x * factor, a.y * factor, a.z * factor}; }
static inline vec3 absolute(vec3 a) { return (vec3){fabs(a.x), fabs(a.y), fabs(a.z)}; }
static inline vec3 lower(vec3 a, vec3 b) { return (vec3){least(a.x, b.x), least(a.y, b.y), least(a.z, b.z)}; }
static inline vec3 upper(vec3 a, vec3 b) { return (vec3){greatest(a.x, b.x), greatest(a.y, b.y), greatest(a.z, b.z)}; }
static inline double largest(vec3 a) { return greatest(greatest(a.x, a.y), a.z); }
static inline double dot(vec3 a, vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline double length(vec3 a) { return sqrt(dot(a, a)); }
static inline vec3 normalised(vec3 a) { return scaled(a, 1 / length(a)); }
static inline vec3 widened(const float a[3]) { return (vec3){a[0], a[1], a[2]}; }

static inline vec3 cross(vec3 a, vec3 b) {
    return (vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// Twice the triangle's area long.
static inline vec3 triangle_normal(vec3 a, vec3 b, vec3 c) { return cross(subtract(b, a), subtract(c, a)); }

typedef struct {
    vec3 low, high;
} range;

static inline range empty_range(void) {
    return (range){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}
static inline range joined(range a, range b) { return (range){lower(a.low, b.low), upper(a.high, b.high)}; }
static inline range including(range a, vec3 point) { return joined((range){point, point}, a); }

static inline form form_of(vec3 gradient, double offset) { return (form){gradient.x, gradient.y, gradient.z, offset}; }
static inline form constant_form(double value) { return (form){0, 0, 0, value}; }
static inline vec3 gradient(form f) { return (vec3){f.x, f.y, f.z}; }
static inline double evaluate(form f, vec3 point) { return dot(gradient(f), point) + f.w; }
static inline form form_scaled(form f, double factor) { return form_of(scaled(gradient(f), factor), f.w * factor); }
static inline form form_sum(form a, form b) { return form_of(add(gradient(a), gradient(b)), a.w + b.w); }
static inline formf narrowed(form f) { return (formf){(float)f.x, (float)f.y, (float)f.z, (float)f.w}; }

// f(m(point)) as a form of the point.
static inline form form_after(form f, const affine *m) {
    form sum = form_sum(form_sum(form_scaled(m->x, f.x), form_scaled(m->y, f.y)), form_scaled(m->z, f.z));
    sum.w += f.w;
    return sum;
}

static inline affine affine_after(const affine *outer, const affine *inner) {
    return (affine){form_after(outer->x, inner), form_after(outer->y, inner), form_after(outer->z, inner)};
}

static inline vec3 moved(const affine *m, vec3 point) {
    return (vec3){evaluate(m->x, point), evaluate(m->y, point), evaluate(m->z, point)};
}

static inline vec3 turned(const affine *m, vec3 direction) {
    return (vec3){dot(gradient(m->x), direction), dot(gradient(m->y), direction), dot(gradient(m->z), direction)};
}

// The map that normals follow, up to a factor.
static inline affine cofactors(const affine *m) {
    vec3 x = gradient(m->x), y = gradient(m->y), z = gradient(m->z);
    return (affine){form_of(cross(y, z), 0), form_of(cross(z, x), 0), form_of(cross(x, y), 0)};
}

static inline double determinant(const affine *m) { return dot(gradient(m->x), cross(gradient(m->y), gradient(m->z))); }

#endif
