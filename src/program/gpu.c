#include "program/gpu.h"

#include "base/text.h"

#include <ctype.h>
#include <stdio.h>

#define KB(n) ((n)*1024u)

/*
 * Limits follow the CUDA programming guide's table of compute capabilities. Memory, multiprocessors
 * and cache are a card's nominal figures, except that the H100's are what one reports.
 */
#define GPU(number, card, sms, megabytes, l2, optin, shared, threads, blocks, registers)       \
    {                                                                                          \
        .sm = (number), .name = (card), .multiprocessors = (sms),                              \
        .memory = (uint64_t)(megabytes) << 20, .l2_cache = KB(l2), .shared_per_block = KB(48), \
        .shared_per_block_optin = KB(optin), .shared_per_sm = KB(shared),                      \
        .shared_reserved = (number) >= 80 ? KB(1) : 0, .threads_per_sm = (threads),            \
        .blocks_per_sm = (blocks), .registers_per_block = KB(registers),                       \
        .registers_per_sm = KB(64)                                                             \
    }

/* clang-format off */
const struct wg_gpu wg_gpus[] = {
    /*                                              memory  L2      shared KB   in an SM:      K regs
         sm  name                              SMs  MB      KB      block  SM   threads blocks a block */
    GPU( 50, "NVIDIA GeForce GTX 750 Ti",        5,   2048,   2048,  48,  64,   2048,   32,    64),
    GPU( 52, "NVIDIA GeForce GTX 980",          16,   4096,   2048,  48,  96,   2048,   32,    64),
    GPU( 53, "NVIDIA Tegra X1",                  2,   4096,    256,  48,  64,   2048,   32,    32),
    GPU( 60, "Tesla P100-PCIE-16GB",            56,  16384,   4096,  48,  64,   2048,   32,    64),
    GPU( 61, "NVIDIA GeForce GTX 1080",         20,   8192,   2048,  48,  96,   2048,   32,    64),
    GPU( 62, "NVIDIA Tegra X2",                  2,   8192,    512,  48,  64,   2048,   32,    32),
    GPU( 70, "Tesla V100-SXM2-16GB",            80,  16384,   6144,  96,  96,   2048,   32,    64),
    GPU( 72, "Xavier",                           8,  32768,    512,  96,  96,   2048,   32,    64),
    GPU( 75, "Tesla T4",                        40,  15360,   4096,  64,  64,   1024,   16,    64),
    GPU( 80, "NVIDIA A100-SXM4-40GB",          108,  40960,  40960, 163, 164,   2048,   32,    64),
    GPU( 86, "NVIDIA GeForce RTX 3090",         82,  24576,   6144,  99, 100,   1536,   16,    64),
    GPU( 87, "Orin",                            16,  32768,   4096, 163, 164,   1536,   16,    64),
    GPU( 89, "NVIDIA GeForce RTX 4090",        128,  24576,  73728,  99, 100,   1536,   24,    64),
    GPU( 90, "NVIDIA H100 80GB HBM3",          132,  81079,  51200, 227, 228,   2048,   32,    64),
    GPU(100, "NVIDIA B200",                    148, 184320, 129024, 227, 228,   2048,   32,    64),
    GPU(101, "NVIDIA Thor",                     20, 131072,  32768, 227, 228,   1536,   24,    64),
    GPU(103, "NVIDIA B300",                    148, 276480, 129024, 227, 228,   2048,   32,    64),
    GPU(110, "NVIDIA Thor",                     20, 131072,  32768, 227, 228,   1536,   24,    64),
    GPU(120, "NVIDIA GeForce RTX 5090",        170,  32768,  98304,  99, 100,   1536,   24,    64),
    GPU(121, "NVIDIA GB10",                     48, 131072,  24576,  99, 100,   1536,   24,    64),
};
/* clang-format on */

const size_t wg_gpu_count = WG_COUNT(wg_gpus);

/* What people call each architecture and its cards, as `simplify` spells them; ? is 5 to 9. */
static const struct {
    unsigned sm;
    const char *names;
} nicknames[] = {
    {50, "gtx750"},
    {52, "maxwell gtx9?0 m40 m60"},
    {53, "x1 tx1 nano"},
    {60, "pascal p100"},
    {61, "gtx10?0 gt1030 titanxp p4 p40 quadrop?000 quadrop2000 quadrop4000"},
    {62, "x2 tx2"},
    {70, "volta v100 titanv quadrogv100"},
    {72, "xavier"},
    {75, "turing t4 gtx16?0 rtx20?0 titanrtx quadrortx4000 quadrortx?000"},
    {80, "ampere a100 a800 a30"},
    {86, "rtx30?0 a2 a10 a16 a40 rtxa2000 rtxa4000 rtxa4500 rtxa5500 rtxa?000 a4000 a?000"},
    {87, "orin"},
    {89,
     "ada rtx40?0 l4 l20 l40 rtx2000ada rtx4000ada rtx4000sffada rtx4500ada rtx?000ada rtx5880ada"},
    {90, "hopper h100 h200 h800 h20 gh200"},
    {100, "blackwell b100 b200 gb200"},
    {103, "b300 gb300"},
    {110, "thor"},
    {120, "rtx50?0 rtxpro2000 rtxpro4000 rtxpro4500 rtxpro?000"},
    {121, "gb10 dgxspark"},
};

const struct wg_gpu *wg_gpu_find(unsigned sm)
{
    for (size_t i = 0; i < wg_gpu_count; i++)
        if (wg_gpus[i].sm == sm)
            return &wg_gpus[i];
    return NULL;
}

bool wg_gpu_is_tegra(unsigned sm)
{
    return sm == 53 || sm == 62 || sm == 72 || sm == 87 || sm == 101 || sm == 110;
}

const char *wg_gpu_generation(unsigned sm)
{
    static const struct {
        unsigned first_sm;
        const char *name;
    } generations[] = {{100, "Blackwell"}, {90, "Hopper"}, {89, "Ada"},    {80, "Ampere"},
                       {75, "Turing"},     {70, "Volta"},  {60, "Pascal"}, {0, "Maxwell"}};
    size_t i = 0;
    while (sm < generations[i].first_sm)
        i++;
    return wg_gpu_is_tegra(sm) ? "Jetson" : generations[i].name;
}

/* Keeps letters and digits, in lower case, without the brand: "Tesla T4" gives "t4". */
static const char *simplify(const char *text, char *buffer, size_t size)
{
    static const char *const prefixes[] = {"nvidia", "geforce", "tesla", "tegra",  "jetson",
                                           "drive",  "agx",     "sm",    "compute"};
    size_t length = 0;
    for (; *text && length + 1 < size; text++)
        if (isalnum((unsigned char)*text))
            buffer[length++] = (char)tolower((unsigned char)*text);
    buffer[length] = '\0';
    for (size_t i = 0; i < WG_COUNT(prefixes); i++)
        if (wg_starts_with(buffer, prefixes[i]))
            buffer += strlen(prefixes[i]);
    return buffer;
}

/* The name may go on with a variant, as in "rtx3080ti" or "a10080gb", but "a10" is no "a100". */
static bool is_called(const char *name, struct wg_view nickname)
{
    for (size_t i = 0; i < nickname.length; i++)
        if (nickname.data[i] == '?' ? name[i] < '5' || name[i] > '9' : name[i] != nickname.data[i])
            return false;
    const char *rest = name + nickname.length;
    size_t digits = strspn(rest, "0123456789");
    return digits == 0 || (digits == 2 && wg_starts_with(rest + digits, "gb"));
}

static unsigned find_nickname(const char *name)
{
    for (size_t i = 0; i < WG_COUNT(nicknames); i++) {
        for (const char *at = nicknames[i].names; *at; at += *at == ' ') {
            struct wg_view nickname = {at, strcspn(at, " ")};
            if (is_called(name, nickname))
                return nicknames[i].sm;
            at += nickname.length;
        }
    }
    return 0;
}

static unsigned find_number(const char *name)
{
    for (size_t i = 0; i < wg_gpu_count; i++) {
        char number[8];
        snprintf(number, sizeof number, "%u", wg_gpus[i].sm);
        if (!wg_starts_with(name, number))
            continue;
        struct wg_view suffix = wg_view_of(name + strlen(number));
        if (!suffix.length || wg_view_is(suffix, "a") || wg_view_is(suffix, "f"))
            return wg_gpus[i].sm;
    }
    return 0;
}

/* A GeForce card by its number alone, as in "5090" or "1080 Ti". */
static unsigned find_card_number(const char *name)
{
    char whole[80];
    snprintf(whole, sizeof whole, "rtx%s", name);
    unsigned sm = find_nickname(whole);
    whole[0] = 'g';
    return sm ? sm : find_nickname(whole);
}

enum wg_status wg_gpu_parse(const char *text, struct wg_error *err, const struct wg_gpu **out)
{
    char buffer[64];
    const char *name = simplify(text, buffer, sizeof buffer);
    bool is_number = isdigit((unsigned char)*name);
    *out = wg_gpu_find(is_number ? find_number(name) : find_nickname(name));
    if (!*out && is_number && !strpbrk(text, "._"))
        *out = wg_gpu_find(find_card_number(name));
    if (*out)
        return WG_OK;

    struct wg_text known = {0};
    for (size_t i = 0; i < wg_gpu_count; i++)
        wg_text_printf(&known, "%s%u", i ? ", " : "sm_", wg_gpus[i].sm);
    wg_error_set(err,
                 "unknown GPU '%.64s': name a card, such as h100 or \"RTX 4090\", or one of %s",
                 text, known.data);
    wg_text_clear(&known);
    return WG_USAGE;
}
