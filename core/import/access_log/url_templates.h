#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

namespace kneepoint::access_log {

/// Groups URLs under a few names, such as `GET /orders/{id}`.
class UrlTemplates {
public:
    struct Example {
        std::string method;
        std::string target;
    };

    /// Learns from a fair sample of GET and HEAD requests.
    explicit UrlTemplates(std::span<const Example> sample);

    const std::vector<std::string>& names() const { return names_; }
    /// An index of `names`, for any GET or HEAD request.
    std::size_t find(std::string_view method, std::string_view target) const;

private:
    struct Branch {
        std::string segment;
        /// Sorted by their segments.
        std::vector<Branch> children;
        /// Of the paths that end here, if they have a name of their own.
        std::size_t name = 0;
        bool has_name = false;
    };

    struct Leaf {
        Branch* branch = nullptr;
        std::string name;
        std::size_t count = 0;
    };

    /// `paths` are what is left of each path below `branch`.
    static void grow(Branch& branch, const std::string& name, const std::vector<std::string_view>& paths,
                     int depth, std::vector<Leaf>& leaves);

    /// For GET, and for HEAD.
    std::array<Branch, 2> roots_;
    std::vector<std::string> names_{"GET other URLs", "HEAD other URLs", "GET static files"};
};

} // namespace kneepoint::access_log
