#pragma once

#include "core/base/value.h"
#include "core/plan/request.h"
#include "core/plan/threshold.h"

namespace kneepoint {

// Parts of a plan as people type them: one a line, with empty lines passed over. Errors name the line.

/// `name = value`
Result<NamedTexts> parse_assignments(const QString& text);
QString text_of(const NamedTexts& assignments);

/// The same, with each name once.
Result<Value::Object> parse_variables(const QString& text);
QString text_of(const Value::Object& variables);

/// `name = value`, `name = @path` or `name = @path;type=image/png`
Result<std::vector<FormPart>> parse_form_parts(const QString& text);
QString text_of(const std::vector<FormPart>& form);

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

// These put what was typed in place of the old, and keep what the lines cannot say.

void replace_variables(Value::Object& variables, Value::Object typed);
void replace_extractors(std::vector<Extractor>& extractors, std::vector<Extractor> typed);
void replace_checks(Expect& expect, const Expect& typed);

} // namespace kneepoint
