#include "core/markup/embedded_resources.h"

#include "core/markup/markup_tree.h"

#include <QRegularExpression>
#include <QSet>

#include <libxml/tree.h>

namespace kneepoint {
namespace {

QString trimmed_attribute(const xmlNode* element, const QByteArray& name) {
    return node_attribute(element, name).value_or(QString()).trimmed();
}

/// The candidate for a screen of density 1: that of `srcset` marked so, else `src`, else the first.
QString image_source(const xmlNode* image) {
    static const QRegularExpression candidate(R"(([^\s,]\S*?)(?:,+(?:\s|$)|$|\s+([^,]*)))");
    QString source = trimmed_attribute(image, "src");
    for (const auto& match : candidate.globalMatch(trimmed_attribute(image, "srcset"))) {
        const QString descriptor = match.captured(2).trimmed();
        // Browsers ignore `src` where the candidates give widths.
        if (descriptor.isEmpty() || descriptor == "1x" || descriptor.endsWith('w')) {
            return match.captured(1);
        }
        source = source.isEmpty() ? match.captured(1) : source;
    }
    return source;
}

bool is_fetched_link(const xmlNode* link) {
    const QStringList relations = trimmed_attribute(link, "rel").toLower().simplified().split(' ');
    return relations.contains("stylesheet") || relations.contains("icon") || relations.contains("preload") ||
           relations.contains("modulepreload");
}

bool is_fetched_script(const xmlNode* script) {
    const QString type = trimmed_attribute(script, "type").toLower();
    return type == "module" ||
           (!node_attribute(script, "nomodule") &&
            (type.isEmpty() || type.contains("javascript") || type.contains("ecmascript")));
}

/// Empty if the element itself fetches nothing.
QString fetched_reference(const xmlNode* element) {
    const std::string_view tag = from_libxml(element->name);
    if (tag == "img") {
        return trimmed_attribute(element, "loading").toLower() == "lazy" ? QString() : image_source(element);
    }
    if (tag == "iframe" || tag == "frame" || tag == "embed" ||
        (tag == "script" && is_fetched_script(element)) ||
        (tag == "input" && trimmed_attribute(element, "type").toLower() == "image")) {
        return trimmed_attribute(element, "src");
    }
    if (tag == "link" && is_fetched_link(element)) {
        return trimmed_attribute(element, "href");
    }
    if (tag == "object" || tag == "video") {
        return trimmed_attribute(element, tag == "object" ? "data" : "poster");
    }
    return {};
}

QStringList style_references(const xmlNode* element) {
    static const QRegularExpression url(R"re((?i)\burl\(\s*(?|"([^"]*)"|'([^']*)'|([^()\s]*))\s*\))re");
    QStringList references;
    if (const auto style = node_attribute(element, "style")) {
        for (const auto& match : url.globalMatch(*style)) {
            references << match.captured(1).trimmed();
        }
    }
    return references;
}

} // namespace

std::vector<QUrl> embedded_resources(const Markup& page, const QUrl& url) {
    QStringList references;
    std::optional<QString> base;
    for (xmlNode* element = xmlDocGetRootElement(page.tree().document.get()); element != nullptr;) {
        const std::string_view tag = from_libxml(element->name);
        const bool is_inert = tag == "noscript" || tag == "template";
        if (tag == "base" && !base) {
            base = node_attribute(element, "href");
        } else if (!is_inert) {
            references << fetched_reference(element) << style_references(element);
        }
        element = next_element(element, is_inert);
    }
    const QUrl base_url = base ? url.resolved(QUrl(base->trimmed())) : url;
    std::vector<QUrl> resources;
    QSet<QUrl> seen;
    for (QString& reference : references) {
        if (reference.isEmpty() || reference.startsWith('#')) {
            continue;
        }
        const QUrl relative(reference.remove('\n').remove('\t'));
        const QUrl resource = base_url.resolved(relative).adjusted(QUrl::RemoveFragment);
        if (relative.isValid() && (resource.scheme() == "http" || resource.scheme() == "https") &&
            !resource.host().isEmpty() && !seen.contains(resource)) {
            seen.insert(resource);
            resources.push_back(resource);
        }
    }
    return resources;
}

} // namespace kneepoint
