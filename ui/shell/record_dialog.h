#pragma once

#include <QJsonDocument>

#include <optional>

class QWidget;

namespace kneepoint {

/// Asks for the first page, and lists the requests while the user browses. Gives a HAR file, or nothing on
/// Cancel.
std::optional<QJsonDocument> ask_to_record(QWidget* parent);

} // namespace kneepoint
