#pragma once

class QString;
class QWidget;

namespace kneepoint {

/// A card that explains, beside a picture of a line and a curve that leaves it, why a light test cannot be
/// scaled up.
QWidget* make_lesson(const QString& title, const QString& text);

} // namespace kneepoint
