#pragma once

#include <QString>

/// What the name and the look of a recorded value say about it.
namespace kneepoint::har {

/// Long and odd enough that it is the same thing wherever it stands.
bool is_distinctive(const QString& value, const QString& name = {});
bool is_uuid(const QString& value);
bool is_digits(const QString& value);

/// `X-CSRF-Token`, `orderId` and `user[email]` give `x_csrf_token`, `order_id` and `user_email`.
QString snake_case(const QString& name);

enum class Role { None, Id, Version };
Role role_of(const QString& name);
/// What a name identifies, without its ending: "categor" for both `categoryId` and `categories`. Empty for a
/// bare `id`.
QString subject_of(const QString& name);

bool names_password(const QString& name);
bool names_user(const QString& name);

} // namespace kneepoint::har
