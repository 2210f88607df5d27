#include "core/plan/known_resources.h"

#include <QObject>

#include <algorithm>

namespace kneepoint {
namespace {

using ResourceRole = ResourceRule::Role;

// Depths follow a request: 10 to 25 for proxies, 30 for an application's workers, 40 for its own pools, 50 to
// 70 for what those call, and from 90 for hardware, since every pool fills once that is full.

std::vector<ResourceRule> machine_resources() {
    return {
        {.name = QObject::tr("the machine's CPU"),
         .kind = ResourceKind::Cpu,
         .used =
             R"(count(node_cpu_seconds_total{mode="idle"}) - rate(node_cpu_seconds_total{mode=~"idle|iowait"}))",
         .limit = R"(count(node_cpu_seconds_total{mode="idle"}))",
         .waiting = "rate(node_pressure_cpu_waiting_seconds_total)",
         .depth = 100},
        {.name = QObject::tr("the machine's busiest core"),
         .kind = ResourceKind::Cpu,
         .used =
             R"(1 - min(rate(node_cpu_seconds_total{mode="idle"})) - max(rate(node_cpu_seconds_total{mode="iowait"})))",
         .limit = "1",
         .depth = 1,
         .role = ResourceRole::Hint,
         .meaning = QObject::tr("That points to one busy thread, which more cores would not help.")},
        {.name = QObject::tr("CPU lost to other virtual machines"),
         .kind = ResourceKind::Cpu,
         .used = R"(rate(node_cpu_seconds_total{mode="steal"}))",
         .limit = R"(count(node_cpu_seconds_total{mode="idle"}))",
         .role = ResourceRole::Symptom},
        {.name = QObject::tr("the machine's memory"),
         .kind = ResourceKind::Memory,
         .used = "node_memory_MemTotal_bytes - node_memory_MemAvailable_bytes",
         .limit = "node_memory_MemTotal_bytes",
         .waiting = "rate(node_pressure_memory_waiting_seconds_total)",
         .refused = "rate(node_vmstat_oom_kill)",
         .depth = 130,
         .role = ResourceRole::End},
        {.name = QObject::tr("the disk {device}"),
         .kind = ResourceKind::Disk,
         .used = "rate(node_disk_io_time_seconds_total)",
         .limit = "1",
         .waiting =
             "rate(node_pressure_io_waiting_seconds_total) or 1 - rate(node_disk_io_time_seconds_total) / "
             "rate(node_disk_io_time_weighted_seconds_total)",
         .depth = 95,
         .role = ResourceRole::End},
        {.name = QObject::tr("the network out of {device}"),
         .kind = ResourceKind::Network,
         .used = "rate(node_network_transmit_bytes_total)",
         .limit = "node_network_speed_bytes",
         .depth = 95},
        {.name = QObject::tr("the network into {device}"),
         .kind = ResourceKind::Network,
         .used = "rate(node_network_receive_bytes_total)",
         .limit = "node_network_speed_bytes",
         .depth = 95},
        {.name = QObject::tr("the table of tracked connections"),
         .kind = ResourceKind::Network,
         .used = "node_nf_conntrack_entries",
         .limit = "node_nf_conntrack_entries_limit",
         .depth = 5},
        {.name = QObject::tr("the queue of new connections"),
         .kind = ResourceKind::Queue,
         .refused = "rate(node_netstat_TcpExt_ListenOverflows)",
         .role = ResourceRole::Symptom},
    };
}

std::vector<ResourceRule> container_resources() {
    // cAdvisor also lists a container's pod and their parents. Each has its own `id`, so none is added to
    // another.
    return {
        {.name = QObject::tr("the CPU quota of {id}"),
         .kind = ResourceKind::Cpu,
         .used = "rate(container_cpu_usage_seconds_total)",
         .limit = "container_spec_cpu_quota / container_spec_cpu_period",
         .throttled =
             "rate(container_cpu_cfs_throttled_periods_total) / rate(container_cpu_cfs_periods_total)",
         .depth = 110,
         .meaning = QObject::tr("The container is held to its quota, whatever the machine has to spare.")},
        {.name = QObject::tr("the memory limit of {id}"),
         .kind = ResourceKind::Memory,
         .used = "container_memory_working_set_bytes",
         .limit = "container_spec_memory_limit_bytes",
         .waiting = "rate(container_pressure_memory_waiting_seconds_total)",
         .refused = "rate(container_oom_events_total)",
         .depth = 130,
         .role = ResourceRole::End},
    };
}

std::vector<ResourceRule> process_resources() {
    // An exporter's `process_` metrics are about itself, and not about what it reports on.
    const QString is_exporter =
        "node_boot_time_seconds or pg_up or pgbouncer_up or machine_cpu_cores or nginx_up "
        "or phpfpm_up or haproxy_up";
    const QString one_thread = QObject::tr("One thread does the work, so more cores alone would not help.");
    return {
        {.name = QObject::tr("CPU"),
         .kind = ResourceKind::Cpu,
         .used = "rate(local_cpu_seconds_total)",
         .limit = "rate(local_cpu_seconds_total) + rate(local_spare_cpu_seconds_total)",
         .depth = 105},
        {.name = QObject::tr("the busiest thread"),
         .kind = ResourceKind::Cpu,
         .used = "rate(local_busiest_thread_seconds_total)",
         .limit = "1",
         .depth = 90,
         .meaning = one_thread},
        {.name = QObject::tr("one core's worth of CPU"),
         .kind = ResourceKind::Cpu,
         .used = "rate(process_cpu_seconds_total) or rate(local_busiest_process_seconds_total) or "
                 "process_cpu_usage * system_cpu_count",
         .limit = "1",
         .depth = 2,
         .role = ResourceRole::Hint,
         .unless = is_exporter,
         .meaning = QObject::tr(
             "That points to one busy thread or a global lock, which more cores would not help.")},
        {.name = QObject::tr("the limit on open files"),
         .kind = ResourceKind::Other,
         .used = "process_open_fds or process_files_open_files",
         .limit = "process_max_fds or process_files_max_files",
         .depth = 25,
         .unless = is_exporter},
        {.name = QObject::tr("the Go process's CPU"),
         .kind = ResourceKind::Cpu,
         .used = "rate(process_cpu_seconds_total)",
         .limit = "go_sched_gomaxprocs_threads",
         .depth = 105,
         .unless = is_exporter},
        {.name = QObject::tr("the JVM's CPU"),
         .kind = ResourceKind::Cpu,
         .used = "rate(process_cpu_time_ns_total) / 1e9 or process_cpu_usage * system_cpu_count",
         .limit = "system_cpu_count",
         .depth = 105},
        {.name = QObject::tr("the JVM's heap"),
         .kind = ResourceKind::Memory,
         .used = "jvm_gc_live_data_size_bytes",
         .limit = "jvm_gc_max_data_size_bytes",
         .role = ResourceRole::Symptom},
        {.name = QObject::tr("garbage collection"),
         .kind = ResourceKind::Gc,
         .used = "rate(jvm_gc_pause_seconds_sum)",
         .limit = "1",
         .depth = 120,
         .role = ResourceRole::End,
         .full = 0.4,
         .meaning = QObject::tr("The application stands still for that share of the time.")},
    };
}

std::vector<ResourceRule> proxy_resources() {
    return {
        {.name = QObject::tr("nginx's connection limit"),
         .kind = ResourceKind::Pool,
         .used = "nginx_connections_active",
         .refused = "rate(nginx_connections_accepted) - rate(nginx_connections_handled)",
         .depth = 10},
        {.name = QObject::tr("HAProxy's global connection limit"),
         .kind = ResourceKind::Pool,
         .used = "haproxy_process_current_connections",
         .limit = "haproxy_process_max_connections",
         .depth = 10},
        {.name = QObject::tr("HAProxy's connection limit at {proxy}"),
         .kind = ResourceKind::Pool,
         .used = "haproxy_frontend_current_sessions",
         .limit = "haproxy_frontend_limit_sessions",
         .depth = 11},
        {.name = QObject::tr("HAProxy's connection limit for {proxy}/{server}"),
         .kind = ResourceKind::Pool,
         .used = "haproxy_server_current_sessions",
         .limit = "haproxy_server_limit_sessions",
         .waiting = "haproxy_backend_current_queue",
         .depth = 20},
        {.name = QObject::tr("HAProxy's CPU"),
         .kind = ResourceKind::Cpu,
         .used = "1 - haproxy_process_idle_time_percent / 100",
         .limit = "1",
         .depth = 105},
    };
}

std::vector<ResourceRule> application_resources() {
    return {
        {.name = QObject::tr("Tomcat's thread pool"),
         .kind = ResourceKind::Pool,
         .used = "tomcat_threads_busy_threads",
         .limit = "tomcat_threads_config_max_threads",
         .depth = 30},
        {.name = QObject::tr("PHP-FPM's pool of children {pool}"),
         .kind = ResourceKind::Pool,
         .used = "phpfpm_active_processes",
         .limit = "phpfpm_total_processes",
         // On a Unix socket the queue always reads 0, so a 0 is made unknown.
         .waiting = "phpfpm_listen_queue * phpfpm_listen_queue / phpfpm_listen_queue",
         .depth = 30},
        {.name = QObject::tr("the executor {name}"),
         .kind = ResourceKind::Pool,
         .used = "executor_active_threads",
         .limit = "executor_pool_size_threads",
         .waiting = "executor_queued_tasks",
         .depth = 35},
        {.name = QObject::tr("HikariCP's database pool {pool}"),
         .kind = ResourceKind::Pool,
         .used = "hikaricp_connections_active",
         .limit = "hikaricp_connections_max",
         .waiting = "hikaricp_connections_pending",
         .refused = "rate(hikaricp_connections_timeout_total)",
         .depth = 40},
        {.name = QObject::tr("the database pool {db_name}"),
         .kind = ResourceKind::Pool,
         .used = "go_sql_in_use_connections",
         .limit = "go_sql_max_open_connections",
         .waiting = "rate(go_sql_wait_duration_seconds_total)",
         .depth = 40},
        {.name = QObject::tr("PgBouncer's pool {database}"),
         .kind = ResourceKind::Pool,
         .used = R"(pgbouncer_pools_server_active_connections{database!="pgbouncer"})",
         .limit = "max(pgbouncer_databases_pool_size)",
         .waiting = R"(pgbouncer_pools_client_waiting_connections{database!="pgbouncer"})",
         .depth = 50},
        {.name = QObject::tr("PostgreSQL's connection limit"),
         .kind = ResourceKind::Pool,
         .used = "pg_stat_activity_count",
         .limit = "pg_settings_max_connections - (pg_settings_superuser_reserved_connections or 0)",
         .depth = 60},
        {.name = QObject::tr("the queue for PostgreSQL's locks"),
         .kind = ResourceKind::Queue,
         .waiting = R"(pg_stat_activity_count{wait_event_type="Lock"})",
         .depth = 70,
         .role = ResourceRole::End},
        {.name = QObject::tr("vLLM's batch"),
         .kind = ResourceKind::Pool,
         .used = "vllm:num_requests_running",
         .waiting = "vllm:num_requests_waiting",
         .depth = 60,
         .role = ResourceRole::End},
        {.name = QObject::tr("vLLM's KV cache"),
         .kind = ResourceKind::Memory,
         .used = "max(vllm:kv_cache_usage_perc) or max(vllm:gpu_cache_usage_perc)",
         .limit = "1",
         .waiting = "vllm:num_requests_waiting",
         .refused = "rate(vllm:num_preemptions_total)",
         .depth = 65,
         .role = ResourceRole::End},
        {.name = QObject::tr("llama.cpp's pool of slots"),
         .kind = ResourceKind::Pool,
         .used = "llamacpp:requests_processing",
         .waiting = "llamacpp:requests_deferred",
         .depth = 60,
         .role = ResourceRole::End},
    };
}

std::vector<ResourceRule> demo_resources() {
    return {
        {.name = QObject::tr("the worker pool"),
         .kind = ResourceKind::Pool,
         .used = "demo_workers_busy",
         .limit = "demo_workers",
         .waiting = "demo_workers_waiting",
         .depth = 30},
        {.name = QObject::tr("the database pool"),
         .kind = ResourceKind::Pool,
         .used = "rate(demo_database_busy_seconds_total)",
         .limit = "demo_database_connections",
         .waiting = "demo_database_waiting",
         .depth = 40},
        {.name = QObject::tr("the batch of chats"),
         .kind = ResourceKind::Pool,
         .used = "demo_batch_chats",
         .limit = "demo_batch_places",
         .waiting = "demo_batch_waiting",
         .depth = 60,
         .role = ResourceRole::End},
        {.name = QObject::tr("CPU"),
         .kind = ResourceKind::Cpu,
         .used = "rate(demo_cpu_seconds_total)",
         .limit = "demo_cpu_cores",
         .depth = 105},
    };
}

} // namespace

const std::vector<ResourceRule>& known_resources() {
    static const std::vector<ResourceRule> all = [] {
        std::vector<ResourceRule> rules;
        for (const auto group : {proxy_resources, application_resources, demo_resources, process_resources,
                                 container_resources, machine_resources}) {
            std::ranges::move(group(), std::back_inserter(rules));
        }
        return rules;
    }();
    return all;
}

} // namespace kneepoint
