#include "sass/diagram.h"

__asm__(".pushsection .rodata.wg_sass_diagram, \"a\"\n"
        ".globl wg_sass_diagram\n"
        ".hidden wg_sass_diagram\n"
        ".balign 64\n"
        "wg_sass_diagram: .incbin \"" WG_SASS_DIAGRAM "\"\n"
        ".popsection");

const struct wg_sass_decoder *wg_sass_decoder(unsigned sm)
{
    const struct wg_sass_directory *directory = (const void *)wg_sass_diagram;
    return sm < WG_SASS_SM_LIMIT && directory->decoders[sm].root ? &directory->decoders[sm] : NULL;
}
