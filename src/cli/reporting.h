/* The options that the commands with findings share. */
#pragma once

#include "base/text.h"
#include "cli/command.h"
#include "events/settings.h"
#include "report/excuses.h"

/* Reads --arch, -j, --seed and --check. */
enum wg_status wg_argument_settings(const struct wg_arguments *arguments, struct wg_error *err,
                                    struct wg_settings *out);

/* Reads the files of --suppress and --baseline. `out` is to be cleared even after a failure. */
enum wg_status wg_argument_excuses(const struct wg_arguments *arguments, struct wg_error *err,
                                   struct wg_excuses *out);

/* The files of -o. Zero is none. */
typedef WG_ARRAY(struct wg_report_file) wg_report_files;

/* Makes sure that they can be written, before any long work. */
enum wg_status wg_report_files_plan(wg_report_files *files, const struct wg_arguments *arguments,
                                    struct wg_error *err);

/* Complains of each that cannot be written, and then gives false. The others are still written. */
bool wg_report_files_write(const wg_report_files *files, const struct wg_report *report);

/* Writes those that a later report can replace, and keeps quiet about failures. */
void wg_report_files_draft(const wg_report_files *files, const struct wg_report *draft);
void wg_report_files_clear(wg_report_files *files);

/* For --require-checked: whether kernels ran, and all were checked. If not, it says why. */
bool wg_require_checked(const struct wg_report *report);
