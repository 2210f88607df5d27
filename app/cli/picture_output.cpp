#include "app/cli/picture_output.h"

#include "app/cli/console.h"
#include "core/base/files.h"
#include "core/run/output_paths.h"

#include <QFileInfo>

namespace kneepoint {

std::optional<PictureFormat> PictureOutput::format() const {
    return picture_format(QFileInfo(path_.value_or("")).suffix().toLower());
}

Result<> PictureOutput::check(const QStringList& inputs, const std::optional<QString>& other_output) const {
    if (path_ && !format()) {
        return bad_input(QObject::tr("--to: end the name in .png, .svg or .pdf."));
    }
    return check_outputs(inputs, {path_, other_output});
}

Result<> PictureOutput::write(const std::function<Sheet()>& make_sheet) const {
    return path_ ? write_file(*path_, picture_file(make_sheet(), *format())) : Result<>();
}

} // namespace kneepoint
