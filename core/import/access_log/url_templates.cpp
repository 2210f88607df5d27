#include "core/import/access_log/url_templates.h"

#include "core/import/recorded_request.h"

#include <algorithm>
#include <map>

namespace kneepoint::access_log {
namespace {

constexpr std::string_view any_id = "{id}";
constexpr std::string_view any_name = "{name}";

std::string_view path_of(std::string_view target) {
    return target.substr(0, target.find('?'));
}

/// A number, a UUID, a hash or a code, but not `v2` or `oauth2`.
bool is_id(std::string_view segment) {
    const auto digits = static_cast<std::size_t>(
        std::ranges::count_if(segment, [](char each) { return each >= '0' && each <= '9'; }));
    return digits > 0 && (digits == segment.size() || (digits >= 3 && 4 * digits >= segment.size()) ||
                          (digits >= 3 && segment.size() >= 20));
}

/// Takes the slash and the segment after it.
std::string_view take_segment(std::string_view& path) {
    const std::string_view segment = path.substr(0, path.find('/', 1)).substr(1);
    path.remove_prefix(segment.size() + 1);
    return is_id(segment) ? any_id : segment;
}

} // namespace

UrlTemplates::UrlTemplates(std::span<const Example> sample) {
    constexpr std::size_t most_names = 20;
    constexpr double least_share = 0.001;
    std::array<std::vector<std::string_view>, 2> paths;
    for (const auto& [method, target] : sample) {
        if (method == "HEAD" || !has_asset_ending(path_of(target))) {
            paths.at(method == "HEAD" ? 1 : 0).push_back(path_of(target));
        }
    }
    std::vector<Leaf> leaves;
    grow(roots_[0], "GET ", paths[0], 0, leaves);
    grow(roots_[1], "HEAD ", paths[1], 0, leaves);
    std::ranges::stable_sort(leaves, std::greater(), &Leaf::count);
    for (const Leaf& leaf : std::span(leaves).first(std::min(most_names, leaves.size()))) {
        if (static_cast<double>(leaf.count) >= least_share * static_cast<double>(sample.size())) {
            leaf.branch->name = names_.size();
            leaf.branch->has_name = true;
            names_.push_back(leaf.name.substr(0, 100));
        }
    }
}

void UrlTemplates::grow(Branch& branch, const std::string& name, const std::vector<std::string_view>& paths,
                        int depth, std::vector<Leaf>& leaves) {
    constexpr int deepest = 12;
    // Beyond so many, the segments at one place are data, such as the names of users, and not routes.
    constexpr std::size_t few = 8;
    constexpr std::size_t many = 40;
    std::map<std::string_view, std::vector<std::string_view>> below;
    std::size_t ending_here = 0;
    for (std::string_view path : paths) {
        if (path.empty()) {
            ++ending_here;
        } else if (depth < deepest) {
            const std::string_view segment = take_segment(path);
            below[segment].push_back(path);
        }
    }
    if (ending_here > 0) {
        leaves.push_back({&branch, name, ending_here});
    }
    const auto is_slug = [](const auto& each) {
        return each.first.find_first_of("-_.%0123456789") != std::string_view::npos;
    };
    const bool are_slugs = std::cmp_greater(std::ranges::count_if(below, is_slug), few);
    const bool are_data =
        below.size() > many || (depth > 0 && below.size() > few && below.size() * 2 > paths.size());
    // A route among data, as /users/search is, stands out by how often it comes.
    const std::size_t of_a_route =
        std::max<std::size_t>(depth == 0 ? 2 : 5, paths.size() / (depth == 0 ? 200 : 5));
    std::map<std::string_view, std::vector<std::string_view>> merged;
    for (const auto& each : below) {
        const bool is_data = are_slugs && is_slug(each) ? depth > 0 || each.second.size() < of_a_route
                                                        : are_data && each.second.size() < of_a_route;
        const bool is_id_among_names = each.first == any_id && depth > 0 && (are_slugs || are_data);
        auto& list = merged[(is_data && !each.first.empty() && each.first != any_id) || is_id_among_names
                                ? any_name
                                : each.first];
        list.insert(list.end(), each.second.begin(), each.second.end());
    }
    branch.children.reserve(merged.size());
    for (const auto& [segment, rests] : merged) {
        grow(branch.children.emplace_back(Branch{std::string(segment)}), name + '/' + std::string(segment),
             rests, depth + 1, leaves);
    }
}

std::size_t UrlTemplates::find(std::string_view method, std::string_view target) const {
    constexpr std::size_t static_files = 2;
    const std::size_t other = method == "HEAD" ? 1 : 0;
    std::string_view path = path_of(target);
    if (method != "HEAD" && has_asset_ending(path)) {
        return static_files;
    }
    const auto child_of = [](const Branch& branch, std::string_view segment) {
        const auto found = std::ranges::lower_bound(
            branch.children, segment, {}, [](const Branch& each) { return std::string_view(each.segment); });
        return found != branch.children.end() && found->segment == segment ? &*found : nullptr;
    };
    const Branch* branch = &roots_.at(other);
    while (branch != nullptr && !path.empty()) {
        const Branch* exact = child_of(*branch, take_segment(path));
        branch = exact != nullptr ? exact : child_of(*branch, any_name);
    }
    return branch != nullptr && branch->has_name ? branch->name : other;
}

} // namespace kneepoint::access_log
