package heldout

import (
	"routes"
	"strings"
	"testing"
)

func expect(t *testing.T, route routes.Route, want string) {
	t.Helper()
	if got := strings.Join(route, " "); got != want {
		t.Errorf("the route is %q, and should be %q", got, want)
	}
}

func TestForkAtEveryLength(t *testing.T) {
	var start routes.Route
	for length := 0; length < 20; length++ {
		left, _ := start.Then("left"), start.Then("right")
		expect(t, left, strings.Repeat("s ", length)+"left")
		start = start.Then("s")
	}
}

func TestEmptyRouteWithRoom(t *testing.T) {
	start := make(routes.Route, 0, 8)
	left, _ := start.Then("left"), start.Then("right")
	expect(t, left, "left")
}
