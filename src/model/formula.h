/* Arithmetic over events, compiled once into postfix steps. */
#pragma once

#include "model/reading.h"

#include <glib.h>

enum {
    FORMULA_LENGTH_LIMIT = 4096, /* bytes, with the metrics in it written out */
    FORMULA_DEPTH_LIMIT = 64,    /* brackets and calls within each other */
};

typedef enum {
    STEP_NUMBER,
    STEP_SECONDS,
    STEP_EVENT,
    STEP_NEGATE,
    STEP_ADD,
    STEP_SUBTRACT,
    STEP_MULTIPLY,
    STEP_DIVIDE,
    STEP_MIN,
    STEP_MAX,
    STEP_ANY,     /* the sum of those arguments that exist for the row */
    STEP_LARGEST, /* the position of the greatest argument, from 0 */
} Operation;

typedef struct {
    Operation operation;
    uint32_t operand; /* an index into `events`, or the number of arguments taken */
    double number;
} Step;

typedef struct {
    GArray *steps;     /* Step */
    GPtrArray *events; /* each once, as first spelt */
    GString *text;     /* an equal formula that names events only */
    bool is_ratio;     /* it divides by an event */
} Formula;

/*
 * Says what an unquoted name stands for: sets `*formula` to a new formula for a metric, and leaves
 * it NULL for an event. Returns false on an error.
 */
typedef bool (*NameResolver)(void *context, const char *name, Formula **formula, GError **error);

/* With no resolver, every name is an event. An error gives the position in `text`. */
Formula *formula_compile(const char *text, NameResolver resolve, void *context, GError **error);
Formula *formula_of_event(const char *event);
void formula_free(Formula *formula);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Formula, formula_free)

/* `operands` has a value for each of the formula's events. */
Value formula_evaluate(const Formula *formula, const Value *operands, double seconds);

/* For the grammar. */
Formula *formula_new(void);
void formula_add_step(Formula *formula, Step step);
void formula_add_event(Formula *formula, const char *event);
