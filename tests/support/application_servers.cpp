#include "tests/support/application_servers.h"

#include "tests/support/checks.h"

namespace kneepoint::test {
namespace {

constexpr auto nginx_sleep = "echo_sleep $arg_seconds; echo ok;";

/// Writes nginx's configuration into the folder, and returns the arguments that use it.
QStringList configure_nginx(const QString& folder, quint16 port, const QString& locations,
                            const QString& zones = {}) {
    const QString configuration = R"(
        load_module /usr/lib/nginx/modules/ngx_http_echo_module.so;
        daemon off;
        master_process off;
        pid nginx.pid;
        error_log stderr crit;
        events { worker_connections 4000; }
        http {
            access_log off;
            client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
            uwsgi_temp_path temp; scgi_temp_path temp;
            %1
            server {
                listen 127.0.0.1:%2;
                %3
            }
        })";
    const QString path = folder + "/nginx.conf";
    put_file(path, configuration.arg(zones, QString::number(port), locations).toUtf8());
    return {"-p", folder, "-e", "stderr", "-c", path};
}

} // namespace

Gunicorn::Gunicorn(int workers) {
    put_file(file("sleeper.py"), R"(
from time import sleep, process_time
from urllib.parse import parse_qs

def application(request, start_response):
    query = parse_qs(request["QUERY_STRING"])
    until = process_time() + float(query.get("cpu", [0])[0])
    while process_time() < until:
        pass
    sleep(float(query["seconds"][0]))
    start_response("200 OK", [("Content-Length", "3")])
    return [b"ok\n"]
)");
    start(installed("gunicorn"),
          {"--chdir", file(""), "--bind", QString("127.0.0.1:%1").arg(port()), "--workers",
           QString::number(workers), "sleeper"},
          SIGINT);
}

Tomcat::Tomcat(int threads) {
    put_file(file("Sleeper.java"), R"(
import jakarta.servlet.*;
import java.io.IOException;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;

public class Sleeper extends GenericServlet {
    @Override
    public void service(ServletRequest request, ServletResponse response) throws IOException, ServletException {
        try {
            Thread.sleep(Math.round(1000 * Double.parseDouble(request.getParameter("seconds"))));
        } catch (InterruptedException interruption) {
            throw new ServletException(interruption);
        }
        response.getWriter().println("ok");
    }

    public static void main(String[] arguments) throws Exception {
        Connector connector = new Connector();
        connector.setProperty("address", "127.0.0.1");
        connector.setPort(Integer.getInteger("port"));
        connector.setProperty("maxThreads", System.getProperty("threads"));
        connector.setProperty("minSpareThreads", System.getProperty("threads"));
        connector.setProperty("bindOnInit", "false");
        Tomcat tomcat = new Tomcat();
        tomcat.setConnector(connector);
        // Annotations would need another library.
        var context = tomcat.addContext("", null);
        context.setIgnoreAnnotations(true);
        context.setInstanceManager(new org.apache.tomcat.SimpleInstanceManager());
        Tomcat.addServlet(context, "sleeper", new Sleeper()).addMapping("/*");
        tomcat.start();
        Thread.sleep(Long.MAX_VALUE);
    }
}
)");
    // The optimising compiler would take a core from the servers beside this one.
    start(installed("java"),
          {"-Xmx256m", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-Dcatalina.base=" + file(""),
           QString("-Dport=%1").arg(port()), QString("-Dthreads=%1").arg(threads), "-cp",
           "/usr/share/java/tomcat10-embed-core.jar", file("Sleeper.java")});
}

PhpBehindNginx::Fpm::Fpm(int children, int backlog) {
    put_file(script(), R"(<?php usleep((int) round(1e6 * $_GET["seconds"])); echo "ok\n";)");
    // A full Unix socket refuses at once, where TCP would retry. The port only shows that the pool is up.
    const QString configuration = "[global]\nerror_log = %1\n[sleepers]\nlisten = %2\nlisten.backlog = %3\n"
                                  "pm = static\npm.max_children = %4\n"
                                  "pm.status_path = /status\npm.status_listen = 127.0.0.1:%5\n";
    put_file(file("fpm.conf"),
             configuration.arg(file("output"), socket()).arg(backlog).arg(children).arg(port()).toUtf8());
    start(installed("php-fpm*"),
          {"--nodaemonize", "--allow-to-run-as-root", "-n", "--fpm-config", file("fpm.conf")}, SIGTERM);
}

PhpBehindNginx::PhpBehindNginx(int children, int backlog) : fpm_(children, backlog) {
    const QString location = R"(
        location / {
            fastcgi_pass unix:%1;
            fastcgi_param SCRIPT_FILENAME %2;
            fastcgi_param REQUEST_METHOD $request_method;
            fastcgi_param QUERY_STRING $query_string;
        }
        location /status {
            fastcgi_pass 127.0.0.1:%3;
            fastcgi_param SCRIPT_NAME /status;
            fastcgi_param SCRIPT_FILENAME /status;
            fastcgi_param REQUEST_METHOD GET;
            fastcgi_param QUERY_STRING $query_string;
        })";
    start(installed("nginx"),
          configure_nginx(file(""), port(),
                          location.arg(fpm_.socket(), fpm_.script(), QString::number(fpm_.port()))));
}

NginxLimiter::NginxLimiter(int rate_per_s, int pay_rate_per_s, int burst_s) {
    QString zones = "limit_req_status 429;";
    QString locations;
    for (const auto& [zone, path, rate] :
         {std::tuple("site", "/", rate_per_s), std::tuple("pay", "/pay", pay_rate_per_s)}) {
        zones += QString("limit_req_zone $server_port zone=%1:1m rate=%2r/s;").arg(zone).arg(rate);
        locations += QString("location %1 { limit_req zone=%2 burst=%3 nodelay; %4 }")
                         .arg(path, zone, QString::number(burst_s * rate), nginx_sleep);
    }
    start(installed("nginx"), configure_nginx(file(""), port(), locations, zones));
}

HaproxyPools::Backend::Backend() {
    start(installed("nginx"),
          configure_nginx(file(""), port(), QString("location / { %1 }").arg(nginx_sleep)));
}

HaproxyPools::HaproxyPools(int at_once, int pay_at_once) {
    const QString configuration = R"(
global
    maxconn 2000
    nbthread 1
defaults
    mode http
    timeout queue 1s
    timeout connect 2s
    timeout client 30s
    timeout server 30s
frontend front
    bind 127.0.0.1:%1
    use_backend pay if { path /pay }
    default_backend site
backend site
    server sleeper 127.0.0.1:%2 maxconn %3
backend pay
    server sleeper 127.0.0.1:%2 maxconn %4
)";
    put_file(file("haproxy.cfg"),
             configuration.arg(port()).arg(backend_.port()).arg(at_once).arg(pay_at_once).toUtf8());
    start(installed("haproxy"), {"-db", "-f", file("haproxy.cfg")});
}

} // namespace kneepoint::test
