#pragma once

#include "core/plan/request.h"

namespace kneepoint {

// The steps that are not requests. Expressions are JavaScript. The steps that one holds are its node's
// children.

struct Pause {
    Think length;
    /// Gives the seconds, in place of `length`.
    QString expression;

    bool operator==(const Pause&) const = default;
};

/// Waits until a period has passed since the last turn.
struct Pace {
    double period_s = 1;
    /// All users take turns. Otherwise each user has turns of its own.
    bool is_shared = false;
    /// Steps that name the same clock share their turns.
    QString clock;

    bool operator==(const Pace&) const = default;
};

struct SetValues {
    /// Names and expressions, which are evaluated in order.
    NamedTexts values;

    bool operator==(const SetValues&) const = default;
};

struct Script {
    QString source;

    bool operator==(const Script&) const = default;
};

struct NextRow {
    /// See `name_of(DataSource)`.
    QString data;

    bool operator==(const NextRow&) const = default;
};

/// Ends the VU, with no failure, and its user leaves.
struct Stop {
    /// No other VU starts either.
    bool ends_run = false;

    bool operator==(const Stop&) const = default;
};

/// One of the ways through an `If`, a `Chance` or a `Choose`. Those have no other children.
struct Branch {
    /// Only in a `Choose`.
    double weight = 1;

    bool operator==(const Branch&) const = default;
};

/// Has two branches: then, and else.
struct If {
    QString condition;

    bool operator==(const If&) const = default;
};

/// Has two branches: then, and else.
struct Chance {
    double probability = 0.5;

    bool operator==(const Chance&) const = default;
};

struct Choose {
    bool operator==(const Choose&) const = default;
};

struct Repeat {
    int times = 1;
    /// Gives the number, in place of `times`.
    QString expression;

    bool operator==(const Repeat&) const = default;
};

/// `until`, or with `tests_first` `while`.
struct Loop {
    QString condition;
    bool tests_first = false;
    /// A VU that needs more rounds fails.
    int max = 100;
    /// The wait between two rounds. The VU waits for the server then, so this is latency and no pause.
    double every_s = 0;

    bool is_poll() const { return every_s > 0; }
    bool operator==(const Loop&) const = default;
};

struct ForEach {
    /// A value's name, or an expression.
    QString list;
    QString item = "item";

    bool operator==(const ForEach&) const = default;
};

/// Each child once, in a random order.
struct Shuffle {
    bool operator==(const Shuffle&) const = default;
};

struct Parallel {
    bool operator==(const Parallel&) const = default;
};

/// A transaction, which has its node's name and figures of its own.
struct Group {
    /// A longer latency fails it.
    std::optional<double> max_ms;

    bool operator==(const Group&) const = default;
};

} // namespace kneepoint
