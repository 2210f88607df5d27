#pragma once

#include "core/import/har/har_request.h"
#include "core/import/har/request_fields.h"
#include "core/import/har/value_sources.h"

namespace kneepoint::har {

/// A value that a request may have taken from a response.
struct Sought {
    Sought(const Field& field, const Entry& entry);

    QString value;
    QString name;
    /// Otherwise equal values are common, and only names can tell that two are the same thing.
    bool is_distinctive = false;
    bool is_in_path = false;
    /// See `subject_of`.
    QString subject;
    /// The text that it stands in, if its name tells no subject.
    QString context;

    /// Equal for all uses of the same thing.
    QString identity() const;
};

/// Decides which response a value came from.
class SourceChoice {
public:
    struct Chosen {
        std::size_t step = 0;
        Source source;
    };

    /// `values` are all that may be asked for.
    SourceChoice(const std::vector<Step>& steps, const QSet<QString>& values);

    /// Among the responses before the step that first sent the value.
    std::optional<Chosen> choose(const Sought& sought, std::size_t first_use);

private:
    bool may_search(std::size_t step);
    /// Nothing where the source has the value only by chance.
    std::optional<int> score_of(const Sought& sought, const Chosen& candidate) const;
    std::optional<Chosen> by_boundaries(const Sought& sought, std::size_t first_use);

    const std::vector<Step>& steps_;
    std::vector<ResponseValues> responses_;
    QHash<QString, std::vector<Chosen>> candidates_;
    /// In characters. It bounds the time that a huge recording takes.
    qint64 left_to_search_ = qint64{2} << 30;
};

} // namespace kneepoint::har
