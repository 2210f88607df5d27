#include "core/plan/plan_file.h"
#include "core/plan/tree_edits.h"
#include "tests/support/checks.h"

namespace kneepoint::test::plan_tree_test {

class PlanTreeTest : public QObject {
    Q_OBJECT

    static Plan shop() {
        return plan_of(R"({'scenarios': [
            {'name': 'Browse', 'requests': [{'url': '@/items'}]},
            {'name': 'Buy', 'requests': [{'name': 'Cart', 'url': '@/cart'}, {'name': 'Pay', 'url': '@/pay'}]}],
            'profile': {'points': '0:10,5:10'}, 'thresholds': {'p95_ms': {'limit': 100, 'step': 'pay'}}})",
                       "localhost");
    }

private slots:
    void a_node_keeps_its_id_through_edits() {
        Plan plan = shop();
        const NodeId pay = step_at(plan, 2).id;
        const NodeId copy =
            insert_steps(plan, place_after(plan, step_at(plan, 0).id), {step_at(plan, 2)}).at(0);
        QVERIFY(copy != pay);
        move_steps(plan, {pay}, {plan.scenarios[1].id, 0});
        remove_nodes(plan, {step_at(plan, 0).id});
        QCOMPARE(step_at(plan, 0).id, copy);
        QCOMPARE(step_at(plan, 1).id, pay);
        QCOMPARE(parent_of(plan, pay)->name, "Buy");
    }

    void a_threshold_follows_its_step_when_that_is_renamed() {
        Plan plan = shop();
        for (const char* name : {"Check out", "", "Pay now"}) {
            step_at(plan, 2).name = name;
            link_nodes(plan);
            const Plan saved = plan_from_json(plan_to_json(plan, {}), {}).value();
            QCOMPARE(parts_of(saved, saved.thresholds.at(0)), (std::vector{Part{false, 2}}));
        }
    }

    void a_threshold_whose_step_is_removed_does_not_move_to_another() {
        Plan plan = shop();
        remove_nodes(plan, {step_at(plan, 2).id});
        insert_steps(plan, *place_within(plan.scenarios[1]), {{Request{.url = "localhost/new"}}});
        VERIFY_CONTAINS(fault_of(check_plan(plan)), "No step or scenario is named \"pay\"");
    }

    void a_draft_has_a_diagnostic_for_each_fault() {
        Plan plan = shop();
        QVERIFY(validate(plan).empty());
        request_at(plan, 0).url = "ftp://localhost";
        request_at(plan, 2).method = "NO WAY";
        plan.scenarios[1].scenario().loops = 0;
        plan.timeout_s = 0;
        std::vector<std::pair<NodeId, QString>> places;
        for (const Diagnostic& each : validate(plan)) {
            places.emplace_back(each.node, each.key);
        }
        const decltype(places) expected{{step_at(plan, 0).id, "url"},
                                        {plan.scenarios[1].id, "loops"},
                                        {step_at(plan, 2).id, "method"},
                                        {NodeId::None, "timeout_s"}};
        QCOMPARE(places, expected);
        QCOMPARE(check_plan(plan).error().field, "scenarios[0].requests[0].url");
    }
};

KNEEPOINT_SUITE(PlanTreeTest)

} // namespace kneepoint::test::plan_tree_test

#include "plan_tree_test.moc"
