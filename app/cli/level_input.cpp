#include "app/cli/level_input.h"

#include "app/cli/console.h"
#include "core/base/format.h"
#include "core/base/quantities.h"
#include "core/platform/system.h"

namespace kneepoint {

LevelInput::LevelInput(const Plan& plan)
    : reader_([level = level_, most = highest_level(unit_of(plan))](const std::stop_token& stop) {
          QFile input;
          input.open(0, QIODevice::ReadOnly | QIODevice::Unbuffered);
          QByteArray line;
          while (!stop.stop_requested()) {
              char byte = 0;
              if (!wait_for_input(std::chrono::milliseconds(50))) {
                  continue;
              }
              const bool ended = input.read(&byte, 1) != 1;
              if (!ended && byte != '\n') {
                  line = line.left(100) + byte;
                  continue;
              }
              const QString text = QString::fromUtf8(std::exchange(line, {})).trimmed().toLower();
              if (const auto number = parse_quantity(text);
                  text == "plan" || (number >= 0 && number <= most)) {
                  level->set(number);
              } else if (!text.isEmpty()) {
                  warn(QObject::tr(
                           R"("%1" is not a level. Type one from 0 to %2, or "plan" to resume the profile.)")
                           .arg(text, plain_number(most)));
              }
              if (ended) {
                  return;
              }
          }
      }) {}

} // namespace kneepoint
