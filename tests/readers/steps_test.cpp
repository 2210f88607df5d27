#include "core/plan/mean_vu.h"
#include "core/plan/plan_file.h"
#include "tests/support/checks.h"

namespace kneepoint::test::steps_test {

class StepsTest : public QObject {
    Q_OBJECT

    static QString fault_in(const QString& steps) {
        QString json = "{'profile': {'points': '0:1,1:1'}, 'requests': [{'url': 'a'}, " + steps + "]}";
        const auto checked = plan_from_json(json.replace('\'', '"'), {}).and_then(check_plan);
        return checked ? QString() : checked.error().field + ": " + checked.error().message;
    }

private slots:
    void every_kind_of_step_is_written_as_it_was_read() {
        const QString path = source_file("tests/data/every-step.json");
        const Plan plan = load_plan(path).value();
        VERIFY_OK(check_plan(plan));
        const QDir folder = QFileInfo(path).dir();
        const QString written = plan_to_json(plan, folder);
        QVERIFY(plan_from_json(written, folder).value() == plan);
        for (const auto& key : QRegularExpression(R"("[\w-]+":)").globalMatch(QString(read_file(path)))) {
            VERIFY_CONTAINS(written, key.captured());
        }
    }

    void a_mean_pass_follows_the_odds() {
        const MeanPass pass =
            mean_passes(load_plan(source_file("tests/data/every-step.json")).value()).front();
        std::vector<double> visits;
        std::ranges::transform(pass.steps, std::back_inserter(visits), &MeanPass::Step::visits);
        QCOMPARE(visits, (std::vector<double>{1, 0.5, 1, 0.75, 1, 1, 1}));
        QCOMPARE(pass.pauses_s, 3.5);
    }

    void a_mistake_is_refused_where_it_stands() {
        VERIFY_CONTAINS(
            fault_in("{'pause': 1}"),
            "requests[1].pause: This version of Kneepoint knows no such key. The nearest is \"pause_s\"");
        VERIFY_CONTAINS(fault_in("{'url': 'a', 'if': 'x'}"), "both \"url\" and \"if\"");
        VERIFY_CONTAINS(fault_in("{'if': 'x', 'requests': []}"), "requests[1].requests: ");
        VERIFY_CONTAINS(fault_in("{'if': '${x} > 1'}"), "without ${ }");
        VERIFY_CONTAINS(fault_in("{'parallel': [{'chance': 20}]}"),
                        "requests[1].parallel[0].chance: 20 is out of range");
        VERIFY_CONTAINS(fault_in("{'choose': [{'requests': [{'repeat': -1}]}]}"),
                        "requests[1].choose[0].requests[0].repeat");
        VERIFY_CONTAINS(fault_in("{'choose': []}"), "needs a branch");
        VERIFY_CONTAINS(fault_in("{'next_row': 'users.csv'}"), "Exactly one data file");
        VERIFY_CONTAINS(fault_in("{'url': 'a', 'extract': {'x': {'css': 'a:hover'}}}"), "hover");
    }
};

KNEEPOINT_SUITE(StepsTest)

} // namespace kneepoint::test::steps_test

#include "steps_test.moc"
