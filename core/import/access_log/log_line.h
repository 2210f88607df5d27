#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace kneepoint::access_log {

/// One logged request. Its texts last until the parser's next line.
struct Line {
    /// When the request began, in seconds since 1970.
    std::int64_t time_s = 0;
    /// Of the log's clock, from UTC.
    int offset_s = 0;
    std::string_view method;
    /// The path and the query. Empty where the client sent no proper request.
    std::string_view target;
    int status = 0;
    // These are empty where the log lacks them.
    std::string_view agent;
    std::string_view host;
};

/// Reads the common and the combined format, with or without further fields, and JSON lines.
class LineParser {
public:
    /// Nothing for a line that is of no such format.
    std::optional<Line> parse(std::string_view text);

private:
    /// A line's fields as they were written.
    struct Fields {
        std::string_view time, request, method, target, query, status, duration, agent, host;
    };

    static Fields fields_of_text(std::string_view text);
    static Fields fields_of_json(std::string_view text);
    bool read_time(const Fields& fields, Line& line);
    void read_target(const Fields& fields, Line& line);

    std::string target_;
    // Lines come in runs of one second.
    std::string last_time_;
    std::optional<double> last_time_s_;
    int last_offset_s_ = 0;
};

} // namespace kneepoint::access_log
