#pragma once

#include <QByteArray>

#include <memory>

namespace kneepoint {

struct MarkupTree;

/// An HTML or XML document. It never changes, so several threads may search it at once.
class Markup {
public:
    /// `utf8` is already UTF-8, whatever its declaration or meta tag says. It is read as XML if the content
    /// type or the text says so and it is well-formed, and otherwise as HTML.
    static Markup parse(const QByteArray& utf8, const QByteArray& content_type);

    /// For this folder's own use.
    const MarkupTree& tree() const { return *tree_; }

private:
    explicit Markup(std::shared_ptr<const MarkupTree> tree) : tree_(std::move(tree)) {}

    std::shared_ptr<const MarkupTree> tree_;
};

} // namespace kneepoint
