#pragma once

#include "core/plan/request.h"
#include "core/plan/threshold.h"

namespace kneepoint {

// Parts of a plan as people type them: one a line, with empty lines passed over. Errors name the line.

/// `name = value`
Result<NamedTexts> parse_assignments(const QString& text);
QString text_of(const NamedTexts& assignments);

/// `name = value`; in a multipart form also `name = @path` and `name = @path;type=image/png`.
Result<std::vector<FormField>> parse_form(const QString& text, bool takes_files);
QString text_of(const std::vector<FormField>& form);

/// `token = json $.auth.token`, `id = regex id=(\d+) else 0`, `next = header Location`
Result<std::vector<Extractor>> parse_extractors(const QString& text);
QString text_of(const std::vector<Extractor>& extractors);

/// `status 200, 201`, `contains done`, `lacks error`, `matches ^ok`, `json $.state = paid`
Result<Expect> parse_expect(const QString& text);
QString text_of(const Expect& expect);

Result<std::vector<Header>> parse_headers(const QString& text);
QString text_of(const std::vector<Header>& headers);

Result<std::vector<Threshold>> parse_thresholds(const QString& text);
QString text_of(const std::vector<Threshold>& thresholds);

} // namespace kneepoint
