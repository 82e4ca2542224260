#pragma once

namespace loopcheck::detail {

/// A node of a circular list, or its head. Unlinking needs no pointer to the list.
/// The members are left unset until reset, so that a chunk of tasks costs nothing to make.
struct Link {
  void reset() { previous = next = this; }
  bool empty() const { return next == this; }

  void push_back(Link& node) {
    node.previous = previous;
    node.next = this;
    previous->next = &node;
    previous = &node;
  }

  /// Does nothing to a node that is in no list.
  void unlink() {
    previous->next = next;
    next->previous = previous;
    reset();
  }

  /// Moves all of another list to the end of this one.
  void append(Link& other) {
    if (other.empty()) return;
    other.next->previous = previous;
    previous->next = other.next;
    other.previous->next = this;
    previous = other.previous;
    other.reset();
  }

  Link* previous;
  Link* next;
};

template <class Node>
struct List : Link {
  List() : Link{this, this} {}
  List(const List&) = delete;
  List& operator=(const List&) = delete;
  ~List() = default;

  Node& front() const { return static_cast<Node&>(*next); }
};

}  // namespace loopcheck::detail
