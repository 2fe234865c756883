// The camera pass: the integer shadow test, then ambient, diffuse and Phong light summed in Q16.

uniform highp sampler2D map;
uniform int bias;
uniform int pcf;
uniform uint strength;

uniform vec3 toLight;
uniform uvec3 brightness;
uniform uint ambient;

uniform bool perspective;
uniform vec3 forward;
uniform vec2 depthRange;

uniform vec3 color;
uniform bool hasAmbientColor;
uniform vec3 ambientColor;
uniform vec3 specularColor;
uniform float shininess;

in vec3 offset;
in vec4 shadingNormal;
in vec3 tint;

out vec4 pixel;

const uint ONE = 65536u;
const int EMPTY = 65535;
const float GRAZING_COSINE = 1e-5;

uint litShare(vec3 place) {
    ivec3 point = ivec3(roundEven(clamp(place * vec3(64, 64, 1), -2e6, 2e6)));
    ivec2 centre = point.xy >> 6;
    ivec2 first = max(centre - pcf / 2, 0), last = min(centre + pcf / 2, textureSize(map, 0) - 1);
    int depth = min(point.z - bias, EMPTY), taps = pcf * pcf, occluded = 0;
    for (int row = first.y; row <= last.y; row++)
        for (int column = first.x; column <= last.x; column++)
            occluded += int(int(texelFetch(map, ivec2(column, row), 0).r * float(EMPTY) + 0.5) < depth);
    return uint(taps - occluded) * ONE / uint(taps);
}

// a * b >> 16, for `a` up to 2^16 and `b` under 2^24.
uvec3 timesQ16(uint a, uvec3 b) { return a * (b >> 16) + (a * (b & 0xffffu) >> 16); }

uvec3 lightTerm(float cosine, uint lit) {
    return timesQ16(lit, timesQ16(uint(roundEven(clamp(cosine, 0.0, 1.0) * float(ONE))), brightness));
}

uvec3 reflected(vec3 surface, uvec3 light) { return min(uvec3(round(surface)) * light, 0xffffffu); }

void main() {
    // Derivatives are undefined once a neighbour has been discarded.
    vec3 face = normalize(cross(normalize(dFdx(offset)), normalize(dFdy(offset))));
    vec3 place = AT_CENTRE(inMap, snapped);
    vec4 blended = AT_CENTRE(shadingNormal, inTarget);
    vec2 inImage = AT_CENTRE(uv, inTarget);
    vec3 texel = texture(image, inImage).rgb;

    float depth = dot(AT_CENTRE(offset, snapped), forward);
    if (depth < depthRange.x || depth > depthRange.y || isHole(inImage))
        discard;
    gl_FragDepth = perspective ? depthRange.x / depth : 0.5 - 0.5 * depth;

    vec3 toEye = perspective ? -normalize(offset) : -forward;
    face = faceforward(face, -toEye, face);
    vec3 normal = normalize(faceforward(blended.xyz, -face, blended.xyz) + blended.w * face);

    uint lit = dot(face, toLight) > GRAZING_COSINE ? litShare(place) : 0u;
    lit = ONE - timesQ16(ONE - lit, uvec3(strength)).x;

    float cosine = dot(normal, toLight), mirrored = dot(reflect(-toLight, normal), toEye);
    float highlight = cosine > 0.0 && mirrored > 0.0 ? pow(min(mirrored, 1.0), shininess) : 0.0;
    vec3 albedo = round(color * tint) * texel;
    uvec3 sum = reflected(hasAmbientColor ? ambientColor * texel : albedo, uvec3(ambient)) +
                reflected(albedo, lightTerm(cosine, lit)) + reflected(specularColor, lightTerm(highlight, lit));
    pixel = vec4(vec3(min(sum >> 16, 255u)) / 255.0, 1);
}
