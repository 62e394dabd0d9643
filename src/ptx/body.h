/* A parsed function: its instructions, with every name resolved. It lives as long as its module. */
#pragma once

#include "ptx/module.h"
#include "ptx/opcode.h"

/* A source position, from .loc. Equal positions in one body are the same pointer. */
struct wg_ptx_position {
    const char *file;      /* NULL if no .file names it */
    uint32_t line, column; /* line 0: the compiler made this code up */
    /* In inlined code: the mangled name of the inlined function, if known, and the call of it. */
    const char *function;
    const struct wg_ptx_position *inlined_at;
};

enum wg_ptx_operand_kind {
    WG_PTX_REGISTER,  /* index: into the body's register_types */
    WG_PTX_SPECIAL,   /* name: such as "%tid.x" */
    WG_PTX_INTEGER,   /* value */
    WG_PTX_SINGLE,    /* value: the bits of a float */
    WG_PTX_DOUBLE,    /* value: the bits of a double */
    WG_PTX_VARIABLE,  /* variable */
    WG_PTX_FUNCTION,  /* function */
    WG_PTX_LABEL,     /* index: of the instruction that follows the label */
    WG_PTX_SINK,      /* _ */
    WG_PTX_VECTOR,    /* {a, b}: elements */
    WG_PTX_PAIR,      /* a|b or {a, b}|c: elements */
    WG_PTX_LIST,      /* (a, b), or the labels of a .branchtargets: elements */
    WG_PTX_IMAGE,     /* [handle, {x, y}] or [handle, sampler, {x}]: elements; it is an address */
    WG_PTX_PROTOTYPE, /* the last operand of an indirect call; name: its directive */
};

/* What a video instruction selects of a register: .b7410 is four parts of 8 bits, 0x7410. */
struct wg_ptx_parts {
    uint8_t count, bits; /* no parts: it has no selector */
    uint16_t numbers;
};

struct wg_ptx_operand {
    enum wg_ptx_operand_kind kind : 8;
    bool is_address; /* in brackets */
    bool is_negated; /* !p, or in a video instruction -a */
    union {
        uint32_t count; /* of elements */
        struct wg_ptx_parts parts;
    };
    union {
        uint32_t index;
        uint64_t value;
        const char *name;
        const struct wg_ptx_variable *variable;
        struct wg_ptx_function *function;
        struct wg_ptx_operand *elements;
    };
    int64_t offset; /* name+4 */
};

struct wg_ptx_instruction {
    const struct wg_ptx_form *form;
    const struct wg_ptx_operand *guard; /* NULL if it has none */
    struct wg_ptx_operand *operands;    /* of an unknown form, only with keeps_all */
    uint32_t operand_count;
    uint32_t line;                          /* of the PTX text, where the instruction starts */
    const struct wg_ptx_position *position; /* NULL without .loc */
};

struct wg_ptx_pragma {
    uint32_t before;     /* the index of an instruction */
    struct wg_view text; /* with its semicolon */
};

struct wg_ptx_label {
    struct wg_view name;
    uint32_t before; /* the index of an instruction */
};

struct wg_ptx_body {
    const struct wg_ptx_instruction *instructions;
    size_t instruction_count;
    /* Only the registers that are mentioned, numbered as they first appear. */
    const enum wg_ptx_type *register_types;
    const struct wg_view *register_names;
    size_t register_count;
    /* Its .local, .shared and .param variables, those of nested blocks too. */
    struct wg_ptx_variable **variables;
    size_t variable_count;
    const struct wg_ptx_position *position; /* of the first .loc: the function's own line */
    const struct wg_ptx_pragma *pragmas;
    size_t pragma_count;
    const struct wg_ptx_label *labels; /* only if its unit has DWARF, which names them */
    size_t label_count;
};

/* What the instruction writes, if they are registers, and how many. It guesses at unknown forms. */
const struct wg_ptx_operand *wg_ptx_results(const struct wg_ptx_instruction *instruction,
                                            size_t *count);

/* call (results), callee, (arguments), prototype; all but the callee may be left out. */
struct wg_ptx_call {
    const struct wg_ptx_operand *results, *callee, *arguments; /* an empty list if absent */
};

struct wg_ptx_call wg_ptx_call_of(const struct wg_ptx_instruction *instruction);

/* The function that an instruction calls by name, or NULL. */
struct wg_ptx_function *wg_ptx_callee(const struct wg_ptx_instruction *instruction);

/* The bits of an integer or floating-point operand as a value of `type`; false if it has none. */
bool wg_ptx_constant_bits(const struct wg_ptx_operand *constant, enum wg_ptx_type type,
                          uint64_t *out);
