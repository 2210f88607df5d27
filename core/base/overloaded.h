#pragma once

namespace kneepoint {

/// Joins one lambda for each alternative of a variant into a visitor, so that a missing one does not compile.
template <typename... Lambdas>
struct Overloaded : Lambdas... {
    using Lambdas::operator()...;
};

template <typename... Lambdas>
Overloaded(Lambdas...) -> Overloaded<Lambdas...>;

} // namespace kneepoint
