"""One example at a time, with each layer's biases in column 0 of its weights."""

import random

import matplotlib.pyplot as plt
import numpy as np

import data_loader

EXAMPLES, EPOCHS = 4000, 3


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


class Network:
    def __init__(self, sizes):
        pairs = zip(sizes, sizes[1:], strict=False)
        self.w = [np.random.randn(n, m + 1) / np.sqrt(m) for m, n in pairs]

    def feedforward(self, x):
        a = [x]
        for w in self.w:
            a[-1] = np.insert(a[-1], 0, 1, axis=0)
            a.append(sigmoid(np.dot(w, a[-1])))
        return a

    def learn(self, x, y, eta):
        a = self.feedforward(x)
        delta = a[-1] - y
        for l in reversed(range(len(self.w))):
            gradient = np.dot(delta, a[l].T)
            if l > 0:
                delta = (np.dot(self.w[l].T, delta) * a[l] * (1 - a[l]))[1:]
            self.w[l] -= eta * gradient
        return np.sum((a[-1] - y) ** 2)

    def train(self, data, epochs):
        costs = []
        for _ in range(epochs):
            random.shuffle(data)
            costs.append(np.mean([self.learn(x, y, 0.1) for x, y in data]))
        return costs


np.random.seed(1)
random.seed(1)
training_data, validation_data, test_data = data_loader.load()
net = Network([784, 100, 10])
costs = net.train(training_data[:EXAMPLES], EPOCHS)
plt.plot(costs, "o-")
plt.xlabel("epoch")
plt.ylabel("cost")
plt.show()
right = sum(np.argmax(net.feedforward(x)[-1]) == y for x, y in test_data[:1000])
print(f"{right} of 1000")
