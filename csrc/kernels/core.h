// What the kernels use of the rest of the core. It is read before an instruction set is switched on.
#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "../clip.h"
#include "../fit.h"
#include "../kernels.h"
#include "../shadow_maps.h"
#include "../texture.h"
#include "../traced.h"
