#pragma once

#include <QWidget>

namespace kneepoint {

class Workspace;

/// Changes the level by hand while a run is going.
class LevelBar : public QWidget {
    Q_OBJECT

public:
    explicit LevelBar(Workspace& workspace);
};

} // namespace kneepoint
