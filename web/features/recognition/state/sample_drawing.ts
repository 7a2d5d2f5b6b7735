// The digit that the canvas shows until the first stroke: a 3 made of two elliptical arcs.

interface Arc {
  centerY: number;
  radiusX: number;
  radiusY: number;
  startDegrees: number;
  endDegrees: number;
}

const CENTER_X = 196;
const POINTS_PER_ARC = 24;
const ARCS: Arc[] = [
  { centerY: 88, radiusX: 50, radiusY: 42, startDegrees: -150, endDegrees: 100 },
  { centerY: 180, radiusX: 58, radiusY: 50, startDegrees: -100, endDegrees: 150 },
];

function sampleArc({ centerY, radiusX, radiusY, startDegrees, endDegrees }: Arc): number[] {
  const coordinates: number[] = [];
  for (let index = 0; index < POINTS_PER_ARC; index++) {
    const degrees = startDegrees + ((endDegrees - startDegrees) * index) / (POINTS_PER_ARC - 1);
    const radians = (degrees * Math.PI) / 180;
    coordinates.push(
      Math.round(CENTER_X + radiusX * Math.cos(radians)),
      Math.round(centerY + radiusY * Math.sin(radians)),
    );
  }
  return coordinates;
}

export const SAMPLE_LABEL = "3";
export const SAMPLE_STROKES = [ARCS.flatMap(sampleArc)];
