// A WebSocket that echoes, and gRPC's health checks for shop1 to shop64.
// Usage: echo WEBSOCKET_ADDRESS GRPC_ADDRESS
package main

import (
	"fmt"
	"log"
	"net"
	"net/http"
	"os"

	"github.com/gorilla/websocket"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection"
)

func echo(response http.ResponseWriter, request *http.Request) {
	socket, err := (&websocket.Upgrader{}).Upgrade(response, request, nil)
	if err != nil {
		return
	}
	defer socket.Close()
	for {
		kind, message, err := socket.ReadMessage()
		if err != nil || socket.WriteMessage(kind, message) != nil {
			return
		}
	}
}

func main() {
	listener, err := net.Listen("tcp", os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	server := grpc.NewServer()
	services := health.NewServer()
	for number := 1; number <= 64; number++ {
		services.SetServingStatus(fmt.Sprint("shop", number), grpc_health_v1.HealthCheckResponse_SERVING)
	}
	grpc_health_v1.RegisterHealthServer(server, services)
	reflection.Register(server)
	go server.Serve(listener)
	log.Fatal(http.ListenAndServe(os.Args[1], http.HandlerFunc(echo)))
}
