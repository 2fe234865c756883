#version 400

// llvmpipe.py fills these in, so that the compiler sees constants and unrolls every loop.
const int PCF = $pcf, LIGHT_COUNT = $light_count, LAYER_COUNT = $layer_count;
const float AMBIENT = $ambient, RESOLUTION = $resolution;
const vec2 ATLAS_SIZE = $atlas_size;

struct Light {
    vec4 position; // w is 0 for a sun
    vec3 brightness;
    vec3 axis;     // of a spot; else zero
    vec2 cone;     // the cosine at the rim, and 1 over the soft band's width
    ivec2 layers;  // its first, and the one after its last
};
const Light LIGHTS[LIGHT_COUNT] = Light[]($lights);

struct Layer {
    mat4 to_map; // to texels and a depth from 0 to 1, before the division by w
    vec2 corner; // in the atlas
    vec2 bias;   // what one step of bias takes from z and from w
};
const Layer LAYERS[LAYER_COUNT] = Layer[]($layers);

uniform sampler2DShadow atlas;
uniform float bias;

in vec3 point, smooth_normal, albedo;
out vec4 pixel;

// The atlas position and biased depth of this point, in the first of the layers that holds it.
vec3 probe(ivec2 layers) {
    vec4 mapped;
    vec2 corner, step_of_bias;
    for (int index = layers.y - 1; index >= layers.x; index--) {
        vec4 tried = LAYERS[index].to_map * vec4(point, 1.0);
        vec2 from_centre = abs(tried.xy - RESOLUTION / 2.0 * tried.w);
        if (index == layers.y - 1 ||
            (max(from_centre.x, from_centre.y) < (RESOLUTION - PCF) / 2.0 * tried.w && tried.z <= tried.w)) {
            mapped = tried;
            corner = LAYERS[index].corner;
            step_of_bias = LAYERS[index].bias;
        }
    }
    vec2 depth = mapped.zw - bias * step_of_bias;
    return vec3(mapped.xy / mapped.w + corner, depth.x / depth.y);
}

// On llvmpipe, nearest compares beat texelFetch and four bilinear compares, and tie with textureGather.
float lit_share(vec3 probed) {
    float lit = 0.0;
    for (int row = -(PCF / 2); row <= PCF / 2; row++)
        for (int column = -(PCF / 2); column <= PCF / 2; column++)
            lit += textureLod(atlas, vec3((probed.xy + vec2(column, row)) * (1.0 / ATLAS_SIZE), probed.z), 0.0);
    return lit / (PCF * PCF);
}

void main() {
    vec3 normal = normalize(gl_FrontFacing ? smooth_normal : -smooth_normal), total = vec3(AMBIENT);
    for (int index = 0; index < LIGHT_COUNT; index++) {
        Light light = LIGHTS[index];
        vec3 to_light = light.position.w == 0.0 ? light.position.xyz : normalize(light.position.xyz - point);
        float share = max(dot(normal, to_light), 0.0);
        if (light.axis != vec3(0.0))
            share *= smoothstep(0.0, 1.0, (-dot(to_light, light.axis) - light.cone.x) * light.cone.y);
        if (share > 0.0)
            total += light.brightness * (share * lit_share(probe(light.layers)));
    }
    pixel = vec4(albedo * total - 0.499 / 255.0, 1.0); // GL rounds to nearest, and pyshadow down
}
