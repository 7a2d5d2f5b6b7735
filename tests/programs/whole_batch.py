"""Plain functions on the whole batch, with W1.dot(X), and a plot that follows the training."""

import matplotlib.pyplot as plt
import numpy as np

import data_loader

EXAMPLES, STEPS = 2000, 100


def forward(W1, b1, W2, b2, X):
    A1 = np.maximum(W1.dot(X) + b1, 0)
    powers = np.exp(W2.dot(A1) + b2)
    return A1, powers / powers.sum(axis=0)


def backward(W2, X, Y, A1, A2):
    dZ2 = (A2 - Y) / X.shape[1]
    dZ1 = W2.T.dot(dZ2) * (A1 > 0)
    return dZ1.dot(X.T), dZ1.sum(1, keepdims=True), dZ2.dot(A1.T), dZ2.sum(1, keepdims=True)


class Model:
    def __init__(self, parameters):
        self.parameters = parameters

    def predict(self, X):
        return np.argmax(forward(*self.parameters, X)[1], axis=0)


np.random.seed(1)
training_data, validation_data, test_data = data_loader.load()
X, Y = (np.hstack(columns) for columns in zip(*training_data[:EXAMPLES], strict=True))
shapes = (100, 784), (100, 1), (10, 100), (10, 1)
net = Model([np.random.randn(*shape) * 0.05 for shape in shapes])
costs = []
for step in range(STEPS):
    A1, A2 = forward(*net.parameters, X)
    costs.append(-np.sum(Y * np.log(A2)) / EXAMPLES)
    gradients = backward(net.parameters[2], X, Y, A1, A2)
    net.parameters = [
        p - 0.5 * gradient for p, gradient in zip(net.parameters, gradients, strict=True)
    ]
    if step % 20 == 19:
        plt.clf()
        plt.plot(costs)
        plt.title(f"Cost after {step + 1} steps")
        plt.pause(0.01)
X_test, labels = zip(*test_data[:1000], strict=True)
print(np.sum(net.predict(np.hstack(X_test)) == labels), "of 1000")
