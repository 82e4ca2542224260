#include "engines/page_server.hpp"

#include <sys/socket.h>

#include <list>
#include <thread>
#include <utility>

#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>

namespace loopcheck::engines {

namespace http = boost::beast::http;
using boost::asio::ip::tcp;

struct PageServer::State {
  struct Connection {
    tcp::socket socket;
    std::jthread thread = {};
  };

  void accept_all() {
    for (boost::system::error_code error;;) {
      tcp::socket socket = acceptor.accept(error);
      if (error) return;
      // NOLINTNEXTLINE(bugprone-unused-return-value): it returns `error` again.
      socket.set_option(tcp::no_delay(true), error);
      Connection& connection = connections.emplace_back(Connection{std::move(socket)});
      connection.thread = std::jthread([this, &connection] { serve(connection.socket); });
    }
  }

  void serve(tcp::socket& socket) const {
    constexpr std::uint64_t kLargestBody = 256 << 20;
    boost::beast::flat_buffer buffer;
    for (boost::system::error_code error; !error;) {
      http::request_parser<http::string_body> parser;
      parser.body_limit(kLargestBody);
      http::read(socket, buffer, parser, error);
      if (error) break;
      const auto target = parser.get().target();
      std::optional<Reply> reply = handler({target.data(), target.size()}, parser.get().body());
      http::response<http::string_body> response(reply ? http::status::ok : http::status::not_found,
                                                 11);
      response.set(http::field::cache_control, "max-age=3600");
      response.set("Content-Security-Policy",
                   "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'");
      if (reply) {
        response.set(http::field::content_type, reply->type + "; charset=utf-8");
        response.body() = std::move(reply->body);
      }
      response.prepare_payload();
      http::write(socket, response, error);
    }
    shutdown(socket.native_handle(), SHUT_RDWR);
  }

  Handler handler;
  boost::asio::io_context context = {};
  tcp::acceptor acceptor{context, {boost::asio::ip::address_v4::loopback(), 0}};
  std::list<Connection> connections = {};
  std::jthread listener{[this] { accept_all(); }};
};

PageServer::PageServer(Handler handler) : state_(new State{std::move(handler)}) {}

// Shutting a socket down is what wakes a thread that is blocked on it.
PageServer::~PageServer() {
  shutdown(state_->acceptor.native_handle(), SHUT_RDWR);
  state_->listener.join();
  for (State::Connection& connection : state_->connections)
    shutdown(connection.socket.native_handle(), SHUT_RDWR);
}

unsigned PageServer::port() const { return state_->acceptor.local_endpoint().port(); }

}  // namespace loopcheck::engines
