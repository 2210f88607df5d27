#pragma once

#include <QByteArray>
#include <QString>

#include <span>

namespace kneepoint::test::fuzz {

/// Gives any bytes to one reader. Its seeds, and the inputs that once broke it, are in `inputs/NAME`.
struct Target {
    const char* name;
    /// The promise that the reader broke, or an empty string. Refusing the input breaks none.
    QString (*fault_with)(const QByteArray& input);
};

std::span<const Target> targets();

} // namespace kneepoint::test::fuzz
