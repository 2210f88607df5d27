#pragma once

#include "app/cli/command.h"
#include "ui/charts/export/picture.h"

namespace kneepoint {

/// `--to`, for commands that can draw their result.
class PictureOutput {
public:
    void declare(Arguments& arguments, const char* help) { arguments.text("--to", "PICTURE", path_, help); }
    bool is_wanted() const { return path_.has_value(); }
    /// Call before any work. Checks the picture and the command's `other_output` with `check_outputs`.
    Result<> check(const QStringList& inputs, const std::optional<QString>& other_output = {}) const;
    Result<> write(const std::function<Sheet()>& make_sheet) const;

private:
    std::optional<PictureFormat> format() const;

    std::optional<QString> path_;
};

} // namespace kneepoint
