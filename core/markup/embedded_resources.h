#pragma once

#include "core/markup/markup.h"

#include <QUrl>

#include <vector>

namespace kneepoint {

/// What a browser would fetch with the page at `url`: images, scripts, style sheets, icons, preloads, frames,
/// objects, posters and the `url()`s of style attributes. Lazy images and all inside `noscript` or `template`
/// are left out. Each is an HTTP or HTTPS URL with no fragment, and is given once, in the page's order.
std::vector<QUrl> embedded_resources(const Markup& page, const QUrl& url);

} // namespace kneepoint
