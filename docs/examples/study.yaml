version: 1
kind: constructed
executors: [reference, gather]
conditions:
  none: The steps run side by side.
  ordered: The hotel is booked first.
  summed: A reducer adds up the payments.
workflows:
  trip:
    request: {budget: 1000}
    steps:
      hotel:
        writes: {budget: "{{ budget - 700 }}"}
        check: budget == 300
      train:
        writes: {budget: "{{ budget - 200 }}"}
        check: budget == 800
    oracle:
      both bookings are paid for: budget == 100
    conditions:
      ordered: {order: [hotel, train]}
      summed:
        reducers: {budget: sum}
        change:
          hotel: {writes: {budget: -700}}
          train: {writes: {budget: -200}}
