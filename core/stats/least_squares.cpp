#include "core/stats/least_squares.h"

#include "core/stats/descriptive.h"

#include <unsupported/Eigen/LevenbergMarquardt>

namespace kneepoint {
namespace {

using Vector = Eigen::VectorXd;

Vector as_vector(const std::vector<double>& values) {
    return Eigen::Map<const Vector>(values.data(), std::ssize(values));
}

struct Problem : Eigen::DenseFunctor<double> {
    Problem(const Residuals& function, int unknowns, int equations)
        : DenseFunctor(unknowns, equations), residuals(function) {}

    int operator()(const Vector& at, Vector& result) const {
        if (at.size() != last_at.size() || at != last_at) {
            last_at = at;
            last_result = as_vector(residuals({at.begin(), at.end()}));
        }
        result = last_result;
        return 0;
    }

    /// The Jacobian, with a coarse step: Eigen's default is so fine that it sees only the kinks of a
    /// simulated queue.
    int df(const Vector& at, Eigen::MatrixXd& jacobian) const {
        constexpr double step = 1e-3;
        Vector here;
        Vector there;
        (*this)(at, here);
        for (Eigen::Index i = 0; i < at.size(); ++i) {
            (*this)(at + step * Vector::Unit(at.size(), i), there);
            jacobian.col(i) = (there - here) / step;
        }
        return 0;
    }

    const Residuals& residuals;
    /// A cache: the solver asks for the Jacobian at the point that it has just tried, and each try is a whole
    /// simulation.
    mutable Vector last_at;
    mutable Vector last_result;
};

} // namespace

std::vector<double> least_squares(const Residuals& residuals, const std::vector<double>& start) {
    Problem problem(residuals, static_cast<int>(start.size()), static_cast<int>(residuals(start).size()));
    if (problem.inputs() == 0 || problem.values() < problem.inputs()) {
        return start;
    }
    Eigen::LevenbergMarquardt<Problem> solver(problem);
    solver.setMaxfev(25);
    solver.setFtol(1e-3);
    solver.setXtol(1e-5);
    Vector values = as_vector(start);
    solver.minimize(values);
    return values.allFinite() ? std::vector<double>(values.begin(), values.end()) : start;
}

double Line::standard_error_at(double x) const {
    return scatter * std::sqrt(1 / count + std::pow(x - mean_x, 2) / spread_x);
}

Line fit_line(const std::vector<double>& x, const std::vector<double>& y) {
    Line line{.mean_x = mean(x), .mean_y = mean(y), .count = static_cast<double>(x.size())};
    const Vector dx = as_vector(x).array() - line.mean_x;
    const Vector dy = as_vector(y).array() - line.mean_y;
    line.spread_x = dx.squaredNorm();
    line.slope = dx.dot(dy) / line.spread_x;
    line.scatter = std::sqrt((dy - line.slope * dx).squaredNorm() / (line.count - 2));
    return line;
}

} // namespace kneepoint
