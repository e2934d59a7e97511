; A courier cycles between places, and carries one parcel at a time.
(define (domain courier)
  (:requirements :strips :typing)
  (:types parcel place)
  (:predicates
    (road ?from ?to - place)
    (courier-at ?here - place)
    (at ?item - parcel ?here - place)
    (carrying ?item - parcel)
    (bag-empty))

  (:action ride
    :parameters (?from ?to - place)
    :precondition (and (courier-at ?from) (road ?from ?to))
    :effect (and (courier-at ?to) (not (courier-at ?from))))

  (:action collect
    :parameters (?item - parcel ?here - place)
    :precondition (and (courier-at ?here) (at ?item ?here) (bag-empty))
    :effect (and (carrying ?item) (not (at ?item ?here)) (not (bag-empty))))

  (:action deliver
    :parameters (?item - parcel ?here - place)
    :precondition (and (courier-at ?here) (carrying ?item))
    :effect (and (at ?item ?here) (bag-empty) (not (carrying ?item)))))
