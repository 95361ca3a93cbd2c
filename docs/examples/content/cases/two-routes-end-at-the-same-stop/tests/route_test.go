package tests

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

func TestFirstStop(t *testing.T) {
	expect(t, routes.Route{}.Then("a"), "a")
}

func TestBackFromNowhere(t *testing.T) {
	expect(t, routes.Route{}.Back(), "")
}

func TestBackDropsOneStop(t *testing.T) {
	expect(t, routes.Route{"a", "b"}.Back(), "a")
}

func TestForkAfterTwoStops(t *testing.T) {
	start := routes.Route{}.Then("a").Then("b")
	left, _ := start.Then("left"), start.Then("right")
	expect(t, left, "a b left")
}

func TestForkAfterThreeStops(t *testing.T) {
	start := routes.Route{}.Then("a").Then("b").Then("c")
	left, _ := start.Then("left"), start.Then("right")
	expect(t, left, "a b c left")
}

func TestDetourAfterGoingBack(t *testing.T) {
	planned := routes.Route{"a", "b", "c"}
	detour := planned.Back().Then("d")
	expect(t, detour, "a b d")
	expect(t, planned, "a b c")
}

func TestPartOfTheCallersSlice(t *testing.T) {
	line := routes.Route{"a", "b", "c", "d"}
	branch := line[:2].Then("x")
	expect(t, branch, "a b x")
	expect(t, line, "a b c d")
}
