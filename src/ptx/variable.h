/* Declarations of variables and parameters. Private to src/ptx. */
#pragma once

#include "ptx/lexer.h"
#include "ptx/module.h"

/* Reads the directives before the names, such as ".global .align 4 .b8": all but the name and
 * index. */
enum wg_status wg_ptx_parse_qualifiers(struct wg_lexer *lexer, struct wg_ptx_variable *out);

/* Reads the parentheses after .attribute. */
enum wg_status wg_ptx_parse_attribute(struct wg_lexer *lexer, struct wg_ptx_variable *variable);

/* Reads one name with its dimensions and initialiser, into a variable that has its qualifiers. */
enum wg_status wg_ptx_parse_declarator(struct wg_lexer *lexer, struct wg_ptx_module *module,
                                       struct wg_ptx_variable *variable);
