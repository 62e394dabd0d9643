/*
 * The table of instruction forms, h100.tsv, and the inputs that each is tried on. The test reads it
 * as C; tools/record_forms.cu, which makes it, as C++.
 *
 * A row has a form, the types of its registers v0, v1, ... and the hash of a GPU's results. v0 is
 * the result and the others are inputs. A form is a spelling, which takes the registers in order
 * and then any immediates that follow it; or else whole instructions, each ending in a semicolon.
 */
#pragma once

#include "../random.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    CASES = 4096,
    EDGE_CASES = 1024, /* the first: every pair of 32 values at the edges of their types */
    MOST_REGISTERS = 5,
    ROW_SIZE = 256,
};

struct form {
    char name[160], type_list[64], types[MOST_REGISTERS][16];
    char program[256]; /* as whole instructions */
    int registers;
    uint64_t hash; /* 0 if the row has none yet */
};

static inline void write_program(struct form *form)
{
    FILE *text = fmemopen(form->program, sizeof form->program, "w");
    if (strchr(form->name, ';')) {
        fputs(form->name, text);
    } else {
        int length = (int)strcspn(form->name, " ");
        fprintf(text, "%.*s", length, form->name);
        for (int k = 0; k < form->registers; k++)
            fprintf(text, "%s v%d", k ? "," : "", k);
        fprintf(text, "%s%s;", form->name[length] ? "," : "", form->name + length);
    }
    fclose(text);
}

/* False if the row lacks a form or its types. */
static inline bool parse_form(const char *row, struct form *form)
{
    char hash[17] = "";
    if (sscanf(row, "%159[^\t]\t%63[^\t\n]\t%16s", form->name, form->type_list, hash) < 2)
        return false;
    form->hash = strtoull(hash, NULL, 16);
    form->registers = sscanf(form->type_list, "%15s %15s %15s %15s %15s", form->types[0],
                             form->types[1], form->types[2], form->types[3], form->types[4]);
    write_program(form);
    return true;
}

/* 1 for a predicate. An 8-bit value lives in a 16-bit register. */
static inline int register_bits(const char *type)
{
    if (strcmp(type, "pred") == 0)
        return 1;
    if (strstr(type, "64"))
        return 64;
    return strstr(type, "32") || strstr(type, "16x2") ? 32 : 16;
}

/* A predicate's input is a number, which makes it true if it is below this. */
#define TRUE_BELOW 64

/* With `e` bits of exponent and `m` of fraction. `edge` is below 32, or -1 for a random value. */
static inline uint64_t real_input(uint64_t *state, int e, int m, int edge)
{
    uint64_t bias = (UINT64_C(1) << (e - 1)) - 1, top = 2 * bias + 1;
    uint64_t ones = (UINT64_C(1) << m) - 1, half = UINT64_C(1) << (m - 1), one = bias << m;
    /* clang-format off */
    const uint64_t edges[] = {
        0, 1, ones, ones + 1,
        (bias - 1) << m, one, one + 1, one - 1, one | half, (bias + 1) << m | half >> 1,
        (top << m) - 1, top << m, top << m | half, top << m | 1,
        (bias + (e > 5 ? 31 : 7)) << m, (bias + (e > 5 ? 63 : 14)) << m,
    };
    /* clang-format on */
    if (edge >= 0)
        return edges[edge / 2] | (uint64_t)(edge & 1) << (e + m);
    uint64_t choice = next_random(state), wide = choice & 2 && e > 5 ? 40 : bias;
    uint64_t spread = choice & 1 ? 4 : wide;
    uint64_t exponent = bias - spread + next_random(state) % (2 * spread + 1);
    uint64_t fraction = next_random(state) & ones;
    if (choice & 4)
        fraction &= UINT64_MAX << next_random(state) % m;
    return choice >> 63 << (e + m) | exponent << m | fraction;
}

static inline uint64_t integer_input(uint64_t *state, int bits, int edge)
{
    const uint64_t most = (UINT64_C(1) << (bits - 1)) - 1;
    const uint64_t edges[] = {0, 1, 2, 7, 8, 15, 16, 31, 32, 33, 63, 64, 255, 256, 1 << 23, most};
    if (edge >= 0)
        return edge & 1 ? ~edges[edge / 2] : edges[edge / 2];
    uint64_t value = next_random(state);
    return next_random(state) & 1 ? value : value >> (63 - next_random(state) % bits);
}

static inline uint64_t input(uint64_t *state, const char *type, int edge)
{
    if (strcmp(type, "f64") == 0)
        return real_input(state, 11, 52, edge);
    if (strcmp(type, "f32") == 0)
        return real_input(state, 8, 23, edge);
    if (!strstr(type, "f16"))
        return integer_input(state, *type == 'p' ? 32 : (int)strtol(type + 1, NULL, 10), edge);
    int e = *type == 'b' ? 8 : 5;
    uint64_t low = real_input(state, e, 15 - e, edge);
    return low | real_input(state, e, 15 - e, -1) << 16;
}

/* Fills values[k] for each input register k. */
static inline void make_inputs(const struct form *form, uint64_t values[MOST_REGISTERS][CASES])
{
    uint64_t state = 1;
    for (int k = 1; k < form->registers; k++)
        for (int i = 0; i < CASES; i++) {
            int edge = -1;
            if (i < EDGE_CASES)
                edge = k > 2 ? (int)(next_random(&state) % 32) : i >> 5 * (k - 1) & 31;
            values[k][i] = input(&state, form->types[k], edge);
        }
}

/* All NaNs of an f64 result hash alike. A row that cares for their payloads says b64 instead. */
static inline uint64_t hash_results(const struct form *form, const uint64_t results[CASES])
{
    bool is_f64 = strcmp(form->types[0], "f64") == 0;
    uint64_t hash = 0;
    for (int i = 0; i < CASES; i++) {
        bool is_nan = is_f64 && results[i] << 1 > UINT64_C(0x7ff) << 53;
        hash = (hash ^ (is_nan ? UINT64_C(0x7ff8) << 48 : results[i])) * 0x9e3779b97f4a7c15;
        hash ^= hash >> 29;
    }
    return hash;
}
